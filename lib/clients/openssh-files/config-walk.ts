import { userInfo } from 'node:os';
import { dirname, resolve } from 'node:path';
import { InputError } from '../../base/errors';
import { directive, type Directive, readDirectives } from './directives';
import { glob, inSshFolder } from './files';
import { HostOptions } from './host-options';
import { steersConnection } from './keywords';
import { matchesList } from './patterns';
import type { Warn } from './types';

export const SYSTEM_CONFIG = '/etc/ssh/ssh_config';

/** OpenSSH's own limit. */
const MAX_INCLUDE_DEPTH = 16;

/** A Match that hoplab cannot decide, such as one that runs a command. */
interface Undecided {
  readonly criterion: string;
  readonly where: string;
}

/** Goes through config files as ssh does for one host. `first` stands for ssh's command line. */
export function optionsFor(
  alias: string,
  first: readonly Directive[],
  files: readonly string[],
  warn: Warn,
): HostOptions {
  const options = new HostOptions(alias);
  first.forEach((each) => options.add(each));
  new ConfigWalk(options, warn).run(files);
  return options;
}

class ConfigWalk {
  private finalPassWanted = false;
  private finalPass = false;

  constructor(
    private readonly options: HostOptions,
    private readonly warn: Warn,
  ) {}

  run(files: readonly string[]): void {
    for (const file of files) this.read(file, file === SYSTEM_CONFIG ? dirname(file) : inSshFolder(''), 0);
    if (!this.finalPassWanted || this.finalPass) return;
    // `Match final` asks for a second pass, in which the host's name is settled.
    this.finalPass = true;
    this.options.add(directive('HostName', '%h', ''));
    this.run(files);
  }

  private read(file: string, includeFolder: string, depth: number): void {
    let applies: boolean | Undecided = true;
    for (const line of readDirectives(file)) {
      if (line.keyword === 'host') applies = this.matchesHost(line);
      else if (line.keyword === 'match') applies = this.matchesCriteria(line);
      else if (applies === false) continue;
      else if (applies !== true) this.passOver(line, applies);
      else if (line.keyword === 'include') this.include(line, includeFolder, depth + 1);
      else this.options.add(line);
    }
  }

  private include({ args, where }: Directive, folder: string, depth: number): void {
    if (depth > MAX_INCLUDE_DEPTH) {
      throw new InputError(`${where}: Include goes ${MAX_INCLUDE_DEPTH} deep. Does a file include itself?`);
    }
    for (const arg of args) {
      const pattern = resolve(folder, this.options.expandPath(arg, where));
      const files = glob(pattern);
      if (files.length === 0 && !pattern.startsWith(dirname(SYSTEM_CONFIG))) {
        this.warn(`${where}: Include finds nothing at ${pattern}.`);
      }
      for (const file of files) this.read(file, folder, depth);
    }
  }

  private matchesHost({ args }: Directive): boolean {
    const name = this.finalPass ? this.options.hostName : this.options.alias;
    const matches = matchesList(name, args);
    this.options.named ||= matches && args.some((pattern) => pattern !== '*' && matchesList(name, [pattern]));
    return matches;
  }

  private matchesCriteria({ args, where }: Directive): boolean | Undecided {
    const words = args.flatMap((arg) => /^(!?[a-z]+)=(.*)$/i.exec(arg)?.slice(1) ?? [arg]);
    let verdict: boolean | Undecided = true;
    for (let word; (word = words.shift());) {
      const criterion = word.toLowerCase().replace(/^!/, '');
      const patterns = ['all', 'final', 'canonical'].includes(criterion) ? '' : words.shift();
      if (patterns === undefined) throw new InputError(`${where}: Match ${word} has no value. Give one.`);
      const holds = this.holds(criterion, patterns);
      if (holds === undefined) verdict &&= { criterion, where };
      else if (holds === word.startsWith('!')) verdict = false;
    }
    return verdict;
  }

  private holds(criterion: string, patterns: string): boolean | undefined {
    const { options } = this;
    switch (criterion) {
      case 'all':
        return true;
      case 'final':
        this.finalPassWanted = true;
        return this.finalPass;
      case 'canonical':
        return this.finalPass;
      case 'host':
        return matchesList(options.hostName, patterns.toLowerCase().split(','));
      case 'originalhost':
        return matchesList(options.alias.toLowerCase(), patterns.toLowerCase().split(','));
      case 'user':
        return matchesList(options.typedUser, patterns.split(','));
      case 'localuser':
        return matchesList(userInfo().username, patterns.split(','));
      case 'tagged':
        return matchesList(options.get('tag')?.value ?? '', patterns.split(','));
      default:
        return undefined;
    }
  }

  private passOver(line: Directive, { criterion, where }: Undecided): void {
    if (steersConnection(line.keyword) && this.options.wouldTake(line)) {
      throw new InputError(
        `${where}: hoplab does not evaluate Match ${criterion}, which decides ${line.spelling} for ` +
          `${this.options.alias}. Set it in a Host block, or narrow the Match with "originalhost".`,
      );
    }
    this.warn(`${where}: Match ${criterion} is not evaluated, so its block is passed over.`);
  }
}
