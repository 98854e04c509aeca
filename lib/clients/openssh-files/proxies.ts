/** Reads ProxyJump and ProxyCommand as the ssh command that each stands for. */
import { basename } from 'node:path';
import { InputError } from '../../base/errors';
import { parseDestination, parseEndpoint } from './addresses';
import { directive, type Directive, parseDirective } from './directives';
import type { HostOptions } from './host-options';
import { ShellReader } from './shell-reader';

/** One run of ssh. */
export interface Invocation {
  readonly alias: string;
  /** What its command line sets. */
  readonly directives: readonly Directive[];
  /** Its -F. */
  readonly file?: string;
  /** Its -W, which need not be the HostName of the host behind it. */
  readonly forwardTo?: { readonly host: string; readonly port: number };
}

const FLAG_KEYWORDS: Record<string, string> = {
  B: 'BindInterface',
  b: 'BindAddress',
  c: 'Ciphers',
  I: 'PKCS11Provider',
  i: 'IdentityFile',
  J: 'ProxyJump',
  l: 'User',
  m: 'MACs',
  P: 'Tag',
  p: 'Port',
};
const FLAGS_WITH_VALUE = `${Object.keys(FLAG_KEYWORDS).join('')}EeFoSW`;
const IRRELEVANT_FLAGS = '246AaCEeKkMNqSTtvXxYy';

/** `ssh [user@]host[:port]` */
export function invocationOf(destination: string, where: string): Invocation {
  const { host, user, port } = parseDestination(destination, where);
  return {
    alias: host,
    directives: [
      ...(user ? [directive('User', user, where)] : []),
      ...(port ? [directive('Port', String(port), where)] : []),
    ],
  };
}

/** The last jump, with those before it as its own ProxyJump. So only the first keeps its configured one. */
export function fromProxyJump({ value, where }: Directive, options: HostOptions): Invocation {
  const jumps = options.expand(value, where).split(',');
  const { alias, directives } = invocationOf(jumps.pop() ?? '', where);
  const earlier = jumps.length > 0 ? [directive('ProxyJump', jumps.join(','), where)] : [];
  return { alias, directives: [...directives, ...earlier] };
}

export function fromProxyCommand({ raw, where }: Directive, options: HostOptions): Invocation {
  const refuse = (fault: string): never => {
    throw new InputError(
      `${where}: This ProxyCommand ${fault}, and hoplab runs no commands. Use ProxyJump, or "ssh -W %h:%p <jumphost>".`,
    );
  };
  const command = options.expand(raw, where).replace(/^exec\s+|\s+2>\s*\/dev\/null$/g, '');
  if (!/^ssh(\.exe)?$/.test(basename(/^["']?([^\s"']*)/.exec(command)?.[1] ?? ''))) refuse('is not ssh');
  const reader = new ShellReader(command, { where: () => where, variable: (name) => process.env[name] });
  const [, ...words] = [...reader.command()].map(({ text }) => text);
  if (!reader.done) refuse('holds a second command');

  const directives: Directive[] = [];
  let alias, file, forwardTo;
  for (let word; (word = words.shift()) !== undefined;) {
    if (word === '--') continue;
    if (!word.startsWith('-')) {
      if (alias !== undefined) refuse('runs a program on the jumphost');
      const destination = invocationOf(word, where);
      alias = destination.alias;
      directives.push(...destination.directives);
      continue;
    }
    for (const [flag, value] of flagsIn(word, words)) {
      const keyword = FLAG_KEYWORDS[flag];
      if (value === undefined) refuse(`has no value for -${flag}`);
      else if (keyword) directives.push(directive(keyword, value, where));
      else if (flag === 'o') directives.push(parseDirective(value, where));
      else if (flag === 'F') file = value;
      else if (flag === 'W') forwardTo = parseEndpoint(value, where);
      else if (!IRRELEVANT_FLAGS.includes(flag)) refuse(`has the flag -${flag}`);
    }
  }
  return {
    alias: alias ?? refuse('names no host'),
    directives,
    file,
    forwardTo: forwardTo ?? refuse('has no -W'),
  };
}

/** Splits `-qp22`. A value that is not attached is taken off `following`. */
function flagsIn(word: string, following: string[]): [flag: string, value: string | undefined][] {
  const flag = word.charAt(1);
  if (flag === '') return [];
  if (FLAGS_WITH_VALUE.includes(flag)) return [[flag, word.slice(2) || following.shift()]];
  return [[flag, ''], ...flagsIn(`-${word.slice(2)}`, following)];
}
