import type { SshConnection } from '../../../clients/ssh/connection';
import { quote, runAsRoot } from '../../../clients/ssh/shell';
import { AGENT_RPM, AGENT_RPM_NAMES } from '../../../model/settings/rpm-sources';
import { call, encoded, put, runScript } from '../../shell/script';
import type { AgentSpec } from '../types';
import { installCommands } from './packages';
import { PROXY_PROFILE } from './proxy-settings';

const RUN_TIMEOUT_MS = 60 * 60_000;

/** Puppet's own packages live under /opt and /etc/puppetlabs, and a distribution's do not. */
const PATH = 'export PATH=/opt/puppetlabs/bin:$PATH LC_ALL=C.UTF-8';
const CONFDIR =
  'if [ -x /opt/puppetlabs/bin/puppet ]; then confdir=/etc/puppetlabs/puppet; else confdir=/etc/puppet; fi';
const SSLDIR = 'ssldir=$(puppet config print ssldir --section agent)';
/** Whether sudo passes the proxy on depends on the image's PAM settings. */
const PROXY = `if [ -f ${PROXY_PROFILE} ]; then . ${PROXY_PROFILE}; fi`;

/**
 * Debian 12 only suggests the modules with the types cron, host, mount and so on, and puts them
 * where an agent does not look. A server does not send its own copies.
 */
export const INSTALL_CORE_TYPES = `for name in $(dpkg-query -W -f '\${Suggests}' puppet-agent 2>/dev/null | grep -oP 'puppet-module-puppetlabs-\\K[a-z]+(?=-core)'); do
  install_packages "puppet-module-puppetlabs-$name-core" >&2
  module=/usr/share/puppet/vendor_modules/\${name}_core
  [ -e "$module" ] || ln -sfn "../modules/\${name}_core" "$module"
done`;

export async function setUpAgent(
  node: SshConnection,
  spec: AgentSpec,
): Promise<{ certificate?: string; request?: string }> {
  const file = quote(`${spec.certname}.pem`);
  const held = await runScript(node, "set up Puppet's agent", [
    ...installCommands(spec, { ...AGENT_RPM, package: AGENT_RPM_NAMES.get(spec.package.package) }),
    ...(spec.disconnected ? [] : [INSTALL_CORE_TYPES]),
    // A running agent would send a new request each time that a stale one is cleared.
    'systemctl disable --quiet --now puppet',
    PATH,
    CONFDIR,
    `put $confdir/puppet.conf 644 root:root ${encoded(spec.settings)}`,
    `put $confdir/csr_attributes.yaml 640 root:root ${encoded(spec.csrAttributes)}`,
    put('/etc/facter/facts.d/hoplab.json', spec.facts),
    SSLDIR,
    `put "$ssldir/certs/ca.pem" 644 root:root ${encoded(spec.caBundle)}`,
    `cat "$ssldir"/certs/${file} "$ssldir"/certificate_requests/${file} 2>/dev/null || true`,
  ]);
  return { certificate: pemIn(held, 'CERTIFICATE'), request: pemIn(held, 'CERTIFICATE REQUEST') };
}

export async function submitRequest(node: SshConnection, certname: string): Promise<string> {
  const file = quote(`${certname}.pem`);
  return runScript(node, 'get the Puppet CA to take its request', [
    PATH,
    SSLDIR,
    `rm -f "$ssldir"/{certs,certificate_requests,private_keys,public_keys}/${file} "$ssldir/crl.pem"`,
    // When a TLS session ticket arrives on a kept connection, a distribution's Ruby waits until the server closes it.
    'puppet ssl submit_request --color=false --waitforcert 0 --http_keepalive_timeout 0 >&2',
    // Only some versions keep the request once the CA has signed it by itself.
    `cat "$ssldir"/certificate_requests/${file} 2>/dev/null || true`,
  ]);
}

export async function runAgent(node: SshConnection, onLine: (line: string) => void): Promise<number> {
  const run = call(
    'puppet',
    ...'agent --test --color=false --waitforcert 0 --waitforlock 5 --maxwaitforlock 600'.split(' '),
  );
  return (await runAsRoot(node, `${PATH}\n${PROXY}\n${run} 2>&1`, { timeoutMs: RUN_TIMEOUT_MS, onLine }))
    .code;
}

export async function startAgentService(node: SshConnection): Promise<void> {
  await runScript(node, "start Puppet's agent", ['systemctl enable --quiet --now puppet']);
}

function pemIn(text: string, label: string): string | undefined {
  return new RegExp(`-----BEGIN ${label}-----[^-]+-----END ${label}-----`).exec(text)?.[0];
}
