import { uniq } from 'es-toolkit';
import { get } from '../../base/records';
import { addressAt, EGRESS_VPC } from '../../model/plan/addresses';
import { type ProxyClient, proxyClients, proxyUsersOf } from '../../model/plan/clients';
import { withoutCovered } from '../../model/plan/domains';
import { layoutOf, proxyOf } from '../../model/plan/layout';
import { nodesGroupId, PROXY } from '../../model/plan/names';
import type { SharedSetupPlan } from '../../model/plan/needs';
import { HTTP_PORT } from '../../model/plan/ports';
import type { Party, Path } from '../../model/plan/types';
import { WINDOWS_ROOTS } from '../../model/settings/systems';
import type { StepManifest } from '../../model/steps/lab';

export const CONFIG_FILE = '/etc/squid/squid.conf';
export const ACCESS_LOG = '/var/log/squid/access.log';
export const PASSWORD_FILE = '/etc/squid/passwords';
export const PACKAGE_SERVERS_FOLDER = '/etc/squid/mirrors';

/** The package servers that a client's images name, which are known only once its hosts have booted. */
export const packageServersFile = (client: string): string => `${PACKAGE_SERVERS_FOLDER}/${client}.list`;

/** Loopback, and the link-local ranges that hold instance metadata, in both address families. */
const NEVER_REACHED = ['0.0.0.0/8', '127.0.0.0/8', '169.254.0.0/16', '::1', 'fe80::/10', 'fd00:ec2::/32'];

export function squidConfig({
  plan,
  ipv6Cidr,
}: Pick<StepManifest<SharedSetupPlan>, 'plan' | 'ipv6Cidr'>): string {
  const { port, connectPorts, servicePorts = {} } = proxyOf(plan);
  const paths = plan.paths.filter((path) => path.throughProxy);
  const { address, fqdn } = get(plan.hosts, PROXY);
  const users = proxyUsersOf(plan);
  const own = [plan.cidr, ipv6Cidr || [], layoutOf(plan).hasBalancer ? EGRESS_VPC : []].flat();
  const resolver = addressAt(layoutOf(plan).hasBalancer ? EGRESS_VPC : plan.cidr, 2);
  return [
    '# Written by hoplab. Change the environment file, not this one.',
    ...[port, ...Object.values(servicePorts)].map((each) => `http_port ${address}:${each}`),
    `visible_hostname ${fqdn}`,
    // Not systemd-resolved, which a container may still name: behind the DNS firewall it loses aliases.
    ...(plan.dnsFirewall ? [`dns_nameservers ${resolver}`] : []),
    `access_log stdio:${ACCESS_LOG} squid`,
    // Logrotate does the rotating.
    'logfile_rotate 0',
    'cache deny all',
    'cache_mem 8 MB',
    'pinger_enable off',
    'max_filedescriptors 16384',
    'forwarded_for delete',
    'httpd_suppress_version_string on',
    'connect_timeout 15 seconds',
    'shutdown_lifetime 2 seconds',
    ...(users.length > 0
      ? [
          `auth_param basic program /usr/lib/squid/basic_ncsa_auth ${PASSWORD_FILE}`,
          'auth_param basic realm hoplab',
          'auth_param basic casesensitive on',
        ]
      : []),
    '',
    `acl http_ports port ${HTTP_PORT}`,
    ...connectPorts.map((connectPort) => `acl connect_ports port ${connectPort}`),
    ...[...own, ...NEVER_REACHED].map((range) => `acl inside dst ${range}`),
    ...NEVER_REACHED.map((range) => `acl never dst ${range}`),
    ...companyAcls(plan),
    'http_access deny manager',
    ...Object.entries(servicePorts).map(([service, each]) => `acl ${service}_door localport ${each}`),
    ...paths.flatMap((path, index) => pathRules(plan, path, `path${index}`)),
    ...Object.keys(servicePorts).map((service) => `http_access deny ${service}_door`),
    ...(layoutOf(plan).hasBalancer
      ? paths.flatMap((path, index) => passwordRules(plan, path, `path${index}`))
      : []),
    'http_access deny CONNECT !connect_ports',
    'http_access deny !CONNECT !http_ports',
    ...windowsRootsRules(plan),
    ...(layoutOf(plan).hasBalancer && users.length > 0
      ? ['acl known proxy_auth REQUIRED', 'http_access deny !known']
      : []),
    ...proxyClients(plan).flatMap((client) => clientRules(plan, client, users.includes(client.name))),
    '',
    'http_access deny all',
    '',
  ].join('\n');
}

/** One port of one server or tenant. It asks for no password, which agents could only take on a command line. */
function pathRules(plan: SharedSetupPlan, { from, to, port, purpose }: Path, acl: string): string[] {
  // A private cluster's API may be in the lab's own VPC.
  const barred = purpose === 'cluster' ? 'never' : 'inside';
  const range = (party: Party): string =>
    'group' in party ? get(plan.groups, party.group).cidr : Object.values(party).join();
  const allow = (source: string): string =>
    `http_access allow CONNECT ${source} ${acl}_port ${acl}_to${'domain' in to ? ` !${barred}` : ''}`;
  // Behind a load balancer, the port that was called stands for the source. A manifest of release 0.1.0 has none.
  const byDoor = proxyOf(plan).servicePorts?.[purpose] ? [allow(`${purpose}_door`)] : [];
  return [
    ...(layoutOf(plan).hasBalancer ? [] : [`acl ${acl}_from src ${range(from)}`]),
    `acl ${acl}_port port ${port}`,
    `acl ${acl}_to ${'domain' in to ? 'dstdomain -n' : 'dst'} ${range(to)}`,
    ...(layoutOf(plan).hasBalancer ? byDoor : [allow(`${acl}_from`)]),
  ];
}

/** The same path on squid's usual port, for a program that takes the proxy and its password from the environment. */
function passwordRules(plan: SharedSetupPlan, { from }: Path, acl: string): string[] {
  const tenant = 'group' in from && get(plan.groups, from.group).tenant;
  if (!tenant) return [];
  return [
    `acl ${acl}_user proxy_auth ${tenant}`,
    `http_access allow CONNECT ${acl}_port ${acl}_to ${acl}_user !inside`,
  ];
}

/** Windows cannot give a password when it fetches a root certificate. A request that has one is judged as any other. */
function windowsRootsRules(plan: SharedSetupPlan): string[] {
  const tenants = Object.values(plan.tenants).filter(({ allow }) => allow.includes(WINDOWS_ROOTS));
  if (!proxyOf(plan).auth || tenants.length === 0) return [];
  const sources = layoutOf(plan).hasBalancer
    ? ['all']
    : tenants.map(({ name }) => get(plan.groups, nodesGroupId(name)).cidr);
  return [
    ...sources.map((source) => `acl roots_from src ${source}`),
    `acl roots_to dstdomain -n ${WINDOWS_ROOTS}`,
    'acl has_password req_header Proxy-Authorization .',
    `http_access allow !CONNECT !has_password roots_from roots_to !inside${plan.company ? ' !unnamed' : ''}`,
  ];
}

/** A listed name leads into the company network only at an address that the file gives for a server. */
function companyAcls({ company }: SharedSetupPlan): string[] {
  if (!company) return [];
  const servers = uniq(Object.values(company.servers).flat());
  return [
    ...company.ranges.map((range) => `acl company dst ${range}`),
    ...servers.map((range) => `acl company_servers dst ${range}`),
    `acl unnamed all-of company${servers.length > 0 ? ' !company_servers' : ''}`,
  ];
}

function clientRules(
  plan: SharedSetupPlan,
  { name, acl, sources, allow }: ProxyClient,
  hasPassword: boolean,
): string[] {
  const lists = [`${acl}_mirrors`, ...(allow.length > 0 ? [`${acl}_sites`] : [])];
  const byAddress = [
    ...sources.map((cidr) => `acl ${acl} src ${cidr}`),
    ...(hasPassword ? [`acl ${acl}_user proxy_auth ${name}`, `http_access deny ${acl} !${acl}_user`] : []),
  ];
  return [
    '',
    `# ${name}`,
    ...(layoutOf(plan).hasBalancer ? [`acl ${acl} proxy_auth ${name}`] : byAddress),
    // -n: an address must not pass by what its owner's reverse DNS claims.
    ...withoutCovered(allow).map((domain) => `acl ${acl}_sites dstdomain -n ${domain}`),
    `acl ${acl}_mirrors dstdomain -n "${packageServersFile(name)}"`,
    // The name is judged before the address, so that an unlisted name is never even looked up.
    ...lists.map((list) => `http_access allow ${acl} ${list} !inside${plan.company ? ' !unnamed' : ''}`),
  ];
}
