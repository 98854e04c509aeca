import { get } from '../../../base/records';
import { accountOn } from '../../../model/plan/hosts';
import { JUMP_USER, keyIds, OPERATOR_USER } from '../../../model/plan/names';
import type { SetupHost, SetupPlan } from '../../../model/plan/needs';
import { groupOf, pathsFrom, pathsTo } from '../../../model/plan/paths';
import type { Party } from '../../../model/plan/types';
import type { SetupLab, StepManifest } from '../../../model/steps/lab';
import { call, deleteOthers, encoded, lines, put } from '../../shell/script';
import { HOST_KEY_FILE } from './cloud-config';

/** Owned by root, so that no account can add keys to it, and taking a key out of the file revokes it. */
const KEYS_FOLDER = '/etc/ssh/hoplab';

/** Installs the lasting host key, the accounts with their keys, and sshd's limits. `bootKeys` is where user data left the operator's key. */
export function accountCommands(lab: SetupLab, host: SetupHost, bootKeys?: string): string[] {
  const { plan, publicKeys } = lab.manifest;
  const hostKey = keyIds.host(host.id);
  const sources = pathsTo(plan, host.group)
    .filter((path) => path.purpose === 'ssh')
    .flatMap((path) => groupOf(path.from) ?? [])
    .map((group) => get(plan.groups, group).cidr);
  // Everyone arrives from the hop before, so one user's bad key would otherwise lock all of them out.
  const exemption = `PerSourcePenaltyExemptList ${sources.join(',')}`;
  const settings = sshdSettings(lab.manifest, host, bootKeys);

  return [
    put(`${KEYS_FOLDER}/${OPERATOR_USER}.keys`, lines(plan.operatorKeys)),
    ...tenantAccountCommands(lab, host),
    put(HOST_KEY_FILE, get(lab.secrets.privateKeys, hostKey), '600'),
    put(`${HOST_KEY_FILE}.pub`, get(publicKeys, hostKey)),
    `settings=${encoded(lines(settings))}`,
    ...(sources.length > 0
      ? [`if ${call('sshd_knows', exemption)}; then settings=${encoded(lines([exemption, ...settings]))}; fi`]
      : []),
    'configure_sshd "$settings"',
  ];
}

export function sshdSettings(
  manifest: StepManifest<SetupPlan>,
  host: SetupHost,
  bootKeys = '.ssh/authorized_keys',
): string[] {
  const everywhere = [
    `AuthorizedKeysFile ${bootKeys} ${KEYS_FOLDER}/%u.keys`,
    'PasswordAuthentication no',
    'KbdInteractiveAuthentication no',
    'PermitRootLogin no',
    'ClientAliveInterval 60',
    // The default of 10 drops connections as soon as Ansible runs more forks than that.
    'MaxStartups 100:30:200',
  ];
  if (host.role === 'node') return everywhere;
  const closed = [...everywhere, 'AllowAgentForwarding no', 'X11Forwarding no'];
  if (host.role !== 'hop') return [...closed, `AllowUsers ${OPERATOR_USER}`];
  return [
    ...closed,
    `AllowUsers ${OPERATOR_USER} ${JUMP_USER}`,
    `Match User ${JUMP_USER}`,
    '  MaxSessions 0',
    '  PermitTTY no',
    '  AllowTcpForwarding local',
    '  AllowStreamLocalForwarding no',
    `  PermitOpen ${forwardTargets(manifest, host).join(' ') || 'none'}`,
  ];
}

/** PermitOpen takes no ranges and resolves no names, so each host is listed both ways. */
function forwardTargets({ plan, instances }: StepManifest<SetupPlan>, hop: SetupHost): string[] {
  const namesOf = (to: Party): string[] => {
    if ('domain' in to && to.domain) return [to.domain];
    if ('cidr' in to) return [to.cidr.replace('/32', '')];
    return Object.values(plan.hosts)
      .filter((host) => host.group === groupOf(to))
      .flatMap(({ id, fqdn }) => [get(instances, id).address, fqdn]);
  };
  return pathsFrom(plan, hop.group)
    .filter((path) => ['ssh', 'winrm', 'kerberos'].includes(path.purpose))
    .flatMap(({ to, port }) => namesOf(to).map((name) => `${name}:${port}`));
}

function tenantAccountCommands({ manifest: { plan, publicKeys } }: SetupLab, host: SetupHost): string[] {
  if (host.tenant === undefined) return [];
  const { user, keyId } = accountOn(plan, host, 'tenant');
  const keys = [get(publicKeys, keyId).trim(), ...get(plan.tenants, host.tenant).authorizedKeys];
  return [
    call('add_user', user, host.role === 'hop' ? '/usr/sbin/nologin' : '/bin/bash'),
    put(`${KEYS_FOLDER}/${user}.keys`, lines(keys)),
    // An account that the tenant used before it was renamed.
    deleteOthers(KEYS_FOLDER, '-name', [`${user}.keys`, `${OPERATOR_USER}.keys`]),
    ...(host.role === 'node'
      ? [put('/etc/sudoers.d/hoplab-tenant', `${user} ALL=(ALL) NOPASSWD:ALL\n`, '440')]
      : []),
  ];
}
