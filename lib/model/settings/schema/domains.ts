import { domainToASCII } from 'node:url';
import { isAddress } from '../../../base/ip-ranges';
import type { TextRule } from './fields';

const MAX_LENGTH = 253;
const LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

export const domainName: TextRule = (typed) => {
  const bare = typed.trim().replace(/\.$/, '');
  // domainToASCII would silently cut at a slash, or decode a percent sign.
  const name = bare.length > MAX_LENGTH || /[\s/\\?#%]/.test(bare) ? '' : domainToASCII(bare);
  if (isAddress(name) || isAddress(bare.replace(/^\[|\]$|\/\d+$/g, ''))) {
    return { message: 'This is an IP address, not a domain.', mend: 'Use a name, such as example.com.' };
  }
  if (name.length <= MAX_LENGTH && name.split('.').every((label) => LABEL.test(label))) return name;
  return {
    message: 'Not a domain.',
    mend: 'Write one name of letters, digits, hyphens and dots, such as example.com.',
  };
};

/** For an image or a repository, whose server may be spelt as any other host. */
export function withPlainServer(rule: TextRule): TextRule {
  return (typed) => {
    const [, host = '', rest = ''] = /^([^/:]*)((?::\d+)?(?:\/.*)?)$/.exec(typed.trim()) ?? [];
    return rule(host.includes('.') ? host.toLowerCase().replace(/\.$/, '') + rest : typed);
  };
}

/** An entry of an allowlist, in squid's notation: a leading dot takes in the subdomains. */
export const allowedDomain: TextRule = (typed) => {
  if (typed.includes('@')) {
    return { message: 'A domain takes no user or password.', mend: 'Write only the host.', secret: true };
  }
  if (/^[*.]+$/.test(typed.trim())) {
    return { message: 'This would permit every site.', mend: 'List the domains that the hosts need.' };
  }
  const [, wildcard, host = typed, port, path] =
    /^(?:https?:\/\/)?(\*?\.)?([^/:?#]*)(:\d+)?([/?#].*)?$/i.exec(typed.trim()) ?? [];
  const name = domainName(host);
  if (typeof name !== 'string') return name;

  const entry = wildcard ? `.${name}` : name;
  // Dropping a port or a path would permit more than was asked for.
  if (port) {
    return {
      message: 'An entry takes no port.',
      mend: `Write "${entry}", and the port in proxy.connectPorts.`,
    };
  }
  if (path && path !== '/') {
    return { message: 'The proxy permits whole hosts, not paths.', mend: `Write "${entry}".` };
  }
  return entry;
};
