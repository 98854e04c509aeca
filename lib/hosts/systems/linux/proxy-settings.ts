import { createHash } from 'node:crypto';
import { uniq } from 'es-toolkit';
import { get } from '../../../base/records';
import { clientOf } from '../../../model/plan/clients';
import { clusterDomain } from '../../../model/plan/cluster';
import type { SetupHost, SetupPlan } from '../../../model/plan/needs';
import { pathsFrom } from '../../../model/plan/paths';
import type { SetupLab, StepManifest } from '../../../model/steps/lab';
import { call, encoded, lines, put } from '../../shell/script';
import { noProxy, proxyUrl } from '../../squid/address';
import { directNodeNames } from '../node-names';

export const PROXY_PROFILE = '/etc/profile.d/hoplab-proxy.sh';
const AGENTS_MARK = '/var/lib/hoplab/agents.proxy';
/**
 * At each boot, cloud-init asks several metadata addresses at once. If squid's denial came first, it would take the
 * node for a new one, and replace its host key. A name that ends in a hyphen stands for all units that start so.
 */
const CLOUD_INIT_UNITS = ['cloud-init', 'cloud-init-'];
/** Older versions of pam_env stop at a line of more than 8 KiB. */
const LONGEST_LIST = 8000;

/** Python and Ruby ignore the ranges in no_proxy, so a Linux host's list also names each address that it calls directly. */
function neighboursOf({ plan, instances }: StepManifest<SetupPlan>, host: SetupHost): string[] {
  if (host.role === 'installer' && plan.openshift) return [`.${clusterDomain(plan.openshift)}`];
  if (host.role !== 'node') return [];
  const { tenant = '' } = host;
  return [
    ...get(plan.tenants, tenant).nodes.map((id) => get(instances, id).address),
    ...pathsFrom(plan, host.group).flatMap(({ to }) =>
      'cidr' in to && !to.cidr.endsWith('/0') ? [to.cidr.replace(/\/32$/, '')] : [],
    ),
    ...directNodeNames(plan, tenant),
  ];
}

/** As many of the entries as fit, from the first. */
function listOf(entries: readonly string[]): string {
  const list = `${uniq(entries).join(',')},`;
  return list.slice(0, list.lastIndexOf(',', LONGEST_LIST));
}

/** A running service keeps its variables. A restart may cut a deployment short, so a new neighbour is no reason for one. */
function restartAgents(settings: readonly string[]): string {
  const digest = createHash('sha256').update(settings.join()).digest('hex');
  return `if ! grep -qsx ${digest} ${AGENTS_MARK}; then
  for unit in puppet Tentacle; do if systemctl is-active --quiet $unit; then systemctl restart $unit; fi; done
  ${put(AGENTS_MARK, `${digest}\n`, '600')}
fi`;
}

/** Points a host's package manager, its logins and sudo at the proxy, and on a node its services too. */
export function proxyClientCommands(lab: SetupLab, host: SetupHost): string[] {
  const url = proxyUrl(lab, clientOf(host));
  if (url === '') return [];
  const direct = listOf([...noProxy(lab.manifest.plan), ...neighboursOf(lab.manifest, host)]);
  const variables = Object.entries({ http_proxy: url, https_proxy: url, no_proxy: direct }).flatMap(
    ([name, value]) => [name, name.toUpperCase()].map((spelling) => ({ name: spelling, value })),
  );
  const assignments = variables.map(({ name, value }) => `${name}=${value}`);
  const apt = [`Acquire::http::Proxy "${url}";`, `Acquire::https::Proxy "${url}";`];
  return [
    call('put_block', '/etc/environment', encoded(lines(assignments))),
    // Debian's sudo drops these variables and does not read /etc/environment. Nor does `runuser --login`.
    put(
      '/etc/sudoers.d/hoplab-proxy',
      `Defaults env_keep += "${variables.map(({ name }) => name).join(' ')}"\n`,
      '440',
    ),
    put(PROXY_PROFILE, lines(assignments.map((each) => call('export', each)))),
    ...(host.role === 'node'
      ? [
          put(
            '/etc/systemd/system.conf.d/90hoplab-proxy.conf',
            lines(['[Manager]', ...assignments.map((each) => `DefaultEnvironment=${each}`)]),
          ),
          ...CLOUD_INIT_UNITS.map((unit) =>
            put(
              `/etc/systemd/system/${unit}.service.d/hoplab-proxy.conf`,
              lines(['[Service]', `UnsetEnvironment=${variables.map(({ name }) => name).join(' ')}`]),
            ),
          ),
          'systemctl daemon-reload',
          restartAgents([url, ...noProxy(lab.manifest.plan)]),
        ]
      : []),
    `if [ -d /etc/apt ]; then ${put('/etc/apt/apt.conf.d/90hoplab-proxy', lines(apt))}; fi`,
    `if [ -f /etc/dnf/dnf.conf ]; then ${call('put_block', '/etc/dnf/dnf.conf', encoded(`proxy=${url}\n`))}; prefer_origins; fi`,
  ];
}
