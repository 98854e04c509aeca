/** The mirror's own way to every node. `synchronize` runs rsync there, where no setting of the controller's holds. */
import { uniqBy } from 'es-toolkit';
import { get } from '../../base/records';
import { hostBlock, knownHostLines } from '../../clients/ssh/openssh-files';
import { call, deleteOthers, put } from '../../hosts/shell/script';
import { placeOf, routeTo } from '../../lab/access/routes';
import { type AnyHost, hasSsh, hostIn, isExisting, nodesOf } from '../../model/plan/hosts';
import { hostNames, OPERATOR_USER } from '../../model/plan/names';
import type { DialHost, SharedSetupPlan } from '../../model/plan/needs';
import type { SharedSetupLab } from '../../model/steps/lab';

const KEYS_FOLDER = '/etc/hoplab/keys';

/** synchronize says StrictHostKeyChecking=no, and ssh keeps the first value that it is given. */
const STRICT_SSH = '#!/bin/sh\nexec /usr/bin/ssh -o StrictHostKeyChecking=yes "$@"\n';

/**
 * The hops and nodes of a tenant that the mirror reaches. Like the operator, it skips existing hops in
 * front of the lab's own. It has no ssh-agent.
 */
export function hostsBehindMirror(
  plan: SharedSetupPlan,
  tenant: SharedSetupPlan['tenants'][string],
): AnyHost<DialHost>[] {
  const { chain, hops } = tenant;
  const way = chain.slice(hops[0] ? chain.indexOf(hops[0]) : 0).map((id) => hostIn(plan, id));
  const hasKey = (host: AnyHost<DialHost>): boolean => !isExisting(host) || host.key !== undefined;
  return way.every(hasKey)
    ? [...way, ...nodesOf(plan, tenant).filter((node) => hasSsh(node) && hasKey(node))]
    : [];
}

export function mirrorSshCommands(lab: SharedSetupLab): string[] {
  const { plan, instances } = lab.manifest;
  const hosts = Object.values(plan.tenants).flatMap((tenant) => hostsBehindMirror(plan, tenant));
  const keyOf = ({ id }: AnyHost<DialHost>): string => routeTo(lab, id, 'tenant').privateKeys.join('');
  const keyFile = (host: AnyHost<DialHost>): string =>
    `${KEYS_FOLDER}/${isExisting(host) ? host.fqdn : `${host.role}s.${host.tenant}`}`;

  const block = (host: AnyHost<DialHost>): string => {
    const { port, user } = placeOf(lab, host.id, 'tenant');
    const address = isExisting(host) ? host.address : get(instances, host.id).address;
    // Existing hosts of two tenants may have one address, so only the lab's own are known by theirs.
    const names = [...hostNames(host).slice(0, 2), ...(isExisting(host) ? [] : [address])];
    const options = [
      `IdentityFile ${keyFile(host)}`,
      'IdentitiesOnly yes',
      'UpdateHostKeys no',
      'ConnectTimeout 30',
      `ProxyJump ${host.via === undefined ? 'none' : hostIn(plan, host.via).fqdn}`,
    ];
    return hostBlock({ names, address, port, user, keyAlias: host.fqdn, options });
  };
  const knownHosts = hosts.map(({ id, fqdn }) => knownHostLines([fqdn], placeOf(lab, id, 'tenant').hostKeys));
  const owners = uniqBy(hosts, keyFile);

  return [
    call('install', '-d', '-m', '700', '-o', OPERATOR_USER, KEYS_FOLDER),
    ...owners.map((host) => put(keyFile(host), keyOf(host), '600', `${OPERATOR_USER}:root`)),
    // The keys of tenants that have left.
    deleteOthers(KEYS_FOLDER, '-path', owners.map(keyFile)),
    put('/etc/ssh/ssh_known_hosts', knownHosts.join('')),
    put('/etc/ssh/ssh_config.d/01-hoplab.conf', hosts.map(block).join('')),
    put('/usr/local/bin/ssh', STRICT_SSH, '755'),
  ];
}
