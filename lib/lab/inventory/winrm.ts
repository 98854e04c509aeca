/** What WinRM needs of the place where Ansible runs: the tunnel, and the files of CAs. */
import { readCertificates, type Source } from '../../base/sources';
import type { Variables } from '../../model/stored/inventory';

export function proxyVariables(socksPort: number): Variables {
  // With the h, the last hop looks names up.
  const proxy = `socks5h://127.0.0.1:${socksPort}`;
  return { ansible_winrm_proxy: proxy, ansible_psrp_proxy: proxy };
}

export const readNodeCa = (id: string, ca: Source): string =>
  `${readCertificates(ca, `The CA of ${id}`).join('\n')}\n`;

export function caVariables(file: string): Variables {
  return { ansible_winrm_ca_trust_path: file, ansible_psrp_ca_cert: file };
}
