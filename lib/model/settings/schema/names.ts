import type { TextRule } from './fields';

const SYSTEM_ACCOUNTS = new Set(
  `root hoplab jump admin ubuntu debian ec2-user daemon bin sys sync games man lp mail news uucp proxy www-data
   backup list irc nobody nogroup sshd squid messagebus syslog polkitd uuidd tcpdump _apt _chrony adm sudo
   wheel users staff operator tty disk shadow`.split(/\s+/),
);

/** A lab's, tenant's or node's name. `--` is kept out because it joins them in derived names. */
export const plainName: TextRule = (typed) => {
  if (/^[a-z0-9]+(-[a-z0-9]+)*$/.test(typed)) return typed;
  const words = typed.toLowerCase().match(/[a-z0-9]+/g);
  return {
    message: 'A name is lower-case letters and digits, with single hyphens between them.',
    mend: words ? `Rename it, for instance to "${words.join('-')}".` : 'Rename it.',
  };
};

export const nodeName: TextRule = (typed) =>
  /^hop\d+$/.test(typed)
    ? { message: 'Names like hop1 belong to the jumphosts.', mend: 'Give the node another name.' }
    : plainName(typed);

export const userName: TextRule = (typed) => {
  if (SYSTEM_ACCOUNTS.has(typed) || typed.startsWith('systemd-')) {
    return {
      message: 'This name belongs to the system or to hoplab.',
      mend: 'Choose another, such as "ansible".',
    };
  }
  if (/^[a-z_][a-z0-9_-]{0,31}$/.test(typed)) return typed;
  return {
    message: 'Not a user name.',
    mend: 'Use up to 32 lower-case letters, digits, "_" and "-", starting with a letter.',
  };
};
