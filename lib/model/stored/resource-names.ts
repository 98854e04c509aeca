/*
 * What the constructs build and `hoplab sweep` looks for, where the lab's tags are not enough. After a
 * change here, sweep no longer finds what earlier releases made.
 */

/** The role and instance profile of hosts that take Session Manager's sessions. */
export const SESSION_ROLE = {
  path: '/hoplab/',
  namePrefix: 'hoplab-ssm-',
  policyName: 'sessions',
  // Not AmazonSSMManagedInstanceCore, which would also let a hop read every parameter in the account.
  actions: [
    'ssm:UpdateInstanceInformation',
    'ssmmessages:CreateControlChannel',
    'ssmmessages:CreateDataChannel',
    'ssmmessages:OpenControlChannel',
    'ssmmessages:OpenDataChannel',
  ],
};
/** On a VPC's default security group. The IAM policy lets nobody add a rule to a group that has it. */
export const DEFAULT_GROUP_TAG = 'hoplab:default-group';
/** IAM's names are the whole account's, where a lab's are a region's. */
export const REGION_TAG = 'hoplab:region';
/** Of load balancers and target groups, whose listings have no tags. */
export const BALANCER_PREFIX = 'hoplab';
/** In seconds. It also tells the record of a host that has left the file from a user's own. */
export const HOST_TTL = 10;

/** A hosted zone has this from the start, and its tags only later. */
export const zoneComment = (lab: string): string => `hoplab ${lab}`;

/** Of the DNS firewall's groups, lists and associations, whose listings have no tags. */
export const DNS_FIREWALL_PREFIX = 'hoplab-';
/** AWS takes 64 characters, and does not mind namesakes. */
export const dnsFirewallName = (lab: string, part?: string): string =>
  `${DNS_FIREWALL_PREFIX}${lab.slice(0, 44)}${part ? `-${part}` : ''}`;

/** The Terraform blocks of the data disks' volumes, and of their attachments. */
export const DISKS_BLOCK = 'data_disks';
/** On a data disk's volume. It holds the disk's id, such as `shop/db/data`. */
export const DISK_TAG = 'hoplab:disk';
/** `true` until set-up has handed the disk to its node. A volume with any other value is never formatted. */
export const BLANK_TAG = 'hoplab:blank';
