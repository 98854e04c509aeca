import { imageKey } from '../../../model/plan/images';
import { OPERATOR_USER } from '../../../model/plan/names';
import type { Host } from '../../../model/plan/types';

/*
 * This is frozen: any change to what it renders replaces every running host. It only lets the operator
 * in, and needs no network. All else belongs in the set-up.
 */

export const USER_DATA_HEADER = '#cloud-config\n';
export const HOST_KEY_FILE = '/etc/ssh/ssh_host_ed25519_key';
/** cloud-init forgets a failed command at the next boot, and does not run it again. This file's absence remembers. */
export const BOOTED_FILE = '/etc/hoplab/booted';

/** The part of a host's cloud-config that holds no key. */
export function hostConfig(host: Host): object {
  return {
    hostname: host.fqdn.split('.')[0],
    fqdn: host.fqdn,
    prefer_fqdn_over_hostname: false,
    manage_etc_hosts: true,
    ssh_pwauth: false,
    disable_root: true,
    package_update: false,
    package_upgrade: false,
    write_files: [
      {
        path: '/etc/ssh/sshd_config.d/00-hoplab-boot.conf',
        content: `Port ${host.sshPort}\nHostKey ${HOST_KEY_FILE}\n`,
      },
      // Terraform ignores newer images. This line makes a choice of another image replace the host.
      { path: '/etc/hoplab/image', content: `${imageKey(host.image)}\n` },
    ],
    runcmd: [
      'set -e',
      ...portCommands(host.sshPort),
      ...host.bootCommands.map((command) => ['sh', '-ec', command]),
      `touch ${BOOTED_FILE}`,
    ],
  };
}

/** The part that holds keys, which Terraform fills in. */
export function keysConfig(
  keys: Record<'firstBootPrivate' | 'firstBootPublic' | 'operatorPublic', string>,
): object {
  return {
    ssh_keys: { ed25519_private: keys.firstBootPrivate, ed25519_public: keys.firstBootPublic },
    users: [
      {
        name: OPERATOR_USER,
        shell: '/bin/bash',
        sudo: 'ALL=(ALL) NOPASSWD:ALL',
        ssh_authorized_keys: [keys.operatorPublic],
      },
    ],
  };
}

/** SELinux must be told of another port, and so must a socket-activated sshd, such as Ubuntu's. */
function portCommands(port: number): string[] {
  if (port === 22) return [];
  return [
    `if command -v semanage >/dev/null && selinuxenabled; then semanage port -a -t ssh_port_t -p tcp ${port} || semanage port -m -t ssh_port_t -p tcp ${port}; systemctl restart sshd; fi`,
    'if systemctl is-active --quiet ssh.socket; then systemctl daemon-reload; systemctl restart ssh.socket; fi',
  ];
}
