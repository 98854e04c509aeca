/** The inventory for Ansible on the operator's own machine, and the files that it names. */
import { InputError } from '../../base/errors';
import { writePrivateFile } from '../../base/private-files';
import { get } from '../../base/records';
import { readSecret } from '../../base/sources';
import { quote } from '../../clients/ssh/shell';
import { caFileOf } from '../../hosts/job-pod/files';
import { type AnyHost, hostIn, isExisting, nodesOf } from '../../model/plan/hosts';
import { MIRROR, OPERATOR_USER, tenantGroup } from '../../model/plan/names';
import type { Plan, Tenant } from '../../model/plan/types';
import { usesWinRm } from '../../model/settings/systems';
import type { Inventory, Variables } from '../../model/stored/inventory';
import { kerberosForward } from '../access/kerberos';
import { accessPath, type ExportedLab } from '../access/key-files';
import { tenantPorts } from '../access/ports';
import { type SshConfig, writeSshConfig } from '../access/ssh-config';
import { inventoryYaml } from './format';
import { asText, fileContent } from './jinja';
import { inventoryName, nodeGroups, nodeVariables } from './tenant';
import { caVariables, proxyVariables, readNodeCa } from './winrm';

export interface WrittenInventory {
  readonly file: string;
  readonly content: string;
  /** Warnings, and the tunnels to run. */
  readonly notes: readonly string[];
}

/** How Ansible gets to the nodes. */
export interface Way {
  readonly ssh: SshConfig;
  /** Of a tunnel that is open already. @default the tenant's own */
  readonly socksPort?: number;
}

export function writeInventory(lab: ExportedLab, only?: string, way?: Way): WrittenInventory {
  const { plan } = lab.manifest;
  const tenants = chooseTenants(plan, only);
  const ssh = way?.ssh ?? writeSshConfig(lab, 'tenant');
  const notes = new Set<string>();
  for (const [id, problem] of ssh.problems)
    if (only === undefined || (hostIn(plan, id).tenant ?? only) === only)
      notes.add(`Warning: ${id}: ${problem}`);

  const hosts: Record<string, Variables> = {};
  const allNodes = tenants.flatMap((tenant) => nodesOf(plan, tenant));
  const groups = { ...nodeGroups(plan, allNodes, { ssh: sshVariables(ssh), winrm: {} }) };
  for (const tenant of tenants) {
    const nodes = nodesOf(plan, tenant);
    for (const node of nodes) {
      hosts[inventoryName(node)] = {
        ansible_user: tenant.user,
        ...nodeVariables(plan, tenant, node),
        ...(usesWinRm(node) ? writePassword(lab, tenant, node, notes) : controlPath(ssh, node.id)),
        ...writeCa(lab, node, notes),
      };
    }
    const needsTunnel = nodes.some(usesWinRm);
    if (needsTunnel) notes.add(tunnelAdvice(lab, tenant));
    groups[tenantGroup(tenant.name)] = {
      hosts: nodes.map(inventoryName),
      vars: needsTunnel ? proxyVariables(way?.socksPort ?? tenantPorts(plan, tenant).socks) : {},
    };
  }

  const file = accessPath(lab, 'inventories', `${only ?? 'all.tenants'}.yml`);
  const content = inventoryYaml({ hosts: { ...hosts, ...mirrorHost(plan, ssh) }, groups });
  writePrivateFile(file, content);
  return { file, content, notes: [...notes] };
}

function chooseTenants({ lab, tenants }: Plan, only: string | undefined): Tenant[] {
  if (only === undefined) return Object.values(tenants);
  if (Object.hasOwn(tenants, only)) return [get(tenants, only)];
  throw new InputError(
    `"${only}" is no tenant of ${lab}. Its tenants: ${Object.keys(tenants).join(', ') || 'none'}.`,
  );
}

function mirrorHost({ hosts }: Plan, ssh: SshConfig): Inventory['hosts'] {
  if (!Object.hasOwn(hosts, MIRROR)) return {};
  const { fqdn, sshPort } = get(hosts, MIRROR);
  const login = { ansible_host: fqdn, ansible_port: sshPort, ansible_user: OPERATOR_USER };
  return { [MIRROR]: { ...login, ...sshVariables(ssh), ...controlPath(ssh, MIRROR) } };
}

/** Keys stay in the config: `synchronize` would hand an ansible_ssh_private_key_file to a delegate that lacks it. */
function sshVariables({ file }: SshConfig): Variables {
  // ssh keeps an option's first value, and these come before the "no" of host_key_checking.
  const options = '-o StrictHostKeyChecking=yes -o ControlMaster=auto -o ControlPersist=60s';
  // The first connection opens the whole chain within this time.
  return { ansible_ssh_args: asText(`-F ${quote(file)} ${options}`), ansible_ssh_timeout: 60 };
}

/** Ansible's own goes by name, which a recreated lab, or another project's, has too. */
function controlPath({ hosts }: SshConfig, id: string): Variables {
  const digest = hosts.get(id)?.digest;
  return { ansible_control_path: digest ? `%(directory)s/${digest}-%%r` : 'none' };
}

/** Nothing for a password that hoplab does not know, which leaves room for --ask-pass or a ticket. */
function writePassword(lab: ExportedLab, tenant: Tenant, node: AnyHost, notes: Set<string>): Variables {
  const { kerberos } = lab.manifest.plan;
  const write = (name: string, password: string): Variables => {
    const file = accessPath(lab, 'passwords', name);
    writePrivateFile(file, password);
    return { ansible_password: fileContent(file) };
  };
  if (node.kerberosName === undefined)
    return isExisting(node)
      ? {}
      : write(`admin.${tenant.name}`, get(lab.secrets.adminPasswords, tenant.name));
  const source = kerberos?.password;
  return source ? orWarn(notes, () => write('kerberos', readSecret(source, 'The Kerberos password'))) : {};
}

function writeCa(lab: ExportedLab, node: AnyHost, notes: Set<string>): Variables {
  if (!isExisting(node) || !node.ca) return {};
  const file = accessPath(lab, 'inventories', caFileOf(node.fqdn));
  const { id, ca } = node;
  return orWarn(notes, () => {
    writePrivateFile(file, readNodeCa(id, ca));
    return caVariables(asText(file));
  });
}

/** A file that cannot be read costs only the nodes that need it. */
function orWarn(notes: Set<string>, variables: () => Variables): Variables {
  try {
    return variables();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    notes.add(`Warning: ${error.message}`);
    return {};
  }
}

function tunnelAdvice(lab: ExportedLab, { name }: Tenant): string {
  const tunnel = `npx hoplab tunnel ${lab.manifest.plan.lab} ${name}`;
  const config = kerberosForward(lab, name).env.KRB5_CONFIG;
  const advice = `The Windows nodes of ${name} need its tunnel: ${tunnel} -- ansible-playbook ...`;
  return config ? `${advice}\n  If it runs on its own: export KRB5_CONFIG=${quote(config)}` : advice;
}
