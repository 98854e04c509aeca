import { createHash } from 'node:crypto';
import { hostname, userInfo } from 'node:os';
import { InputError } from '../../base/errors';
import { SSH_PORT } from '../../model/plan/ports';
import { parsePort } from './addresses';
import type { Directive } from './directives';
import { expandTilde, home } from './files';
import { REPEATABLE } from './keywords';

const PROXIES = ['proxyjump', 'proxycommand'];

/** The directives that apply to one host, as `ssh -G` would settle them. */
export class HostOptions {
  readonly directives: Directive[] = [];
  /** Whether a Host line singles this host out, by more than a lone `*`. */
  named = false;

  constructor(readonly alias: string) {}

  /** The first value wins, and ProxyJump and ProxyCommand compete for one place. */
  wouldTake({ keyword, raw }: Directive): boolean {
    if (REPEATABLE.has(keyword)) return !this.all(keyword).some((other) => other.raw === raw);
    return (PROXIES.includes(keyword) ? this.proxy : this.get(keyword)) === undefined;
  }

  add(directive: Directive): void {
    if (this.wouldTake(directive)) this.directives.push(directive);
  }

  all(keyword: string): Directive[] {
    return this.directives.filter((directive) => directive.keyword === keyword);
  }

  get(keyword: string): Directive | undefined {
    return this.all(keyword)[0];
  }

  isOn(keyword: string): boolean {
    return /^(yes|true)$/i.test(this.get(keyword)?.value ?? '');
  }

  get proxy(): Directive | undefined {
    return this.directives.find(({ keyword }) => PROXIES.includes(keyword));
  }

  get hostName(): string {
    const given = this.get('hostname');
    return (given ? replaceTokens(given.value, { h: this.alias }, given.where) : this.alias).toLowerCase();
  }

  get port(): number {
    const given = this.get('port');
    return given ? parsePort(given.value, given.where) : SSH_PORT;
  }

  get user(): string {
    const given = this.get('user');
    if (!given || given.isLiteral) return this.typedUser;
    return replaceVariables(replaceTokens(given.value, this.tokens(), given.where), given.where);
  }

  /** `Match user` sees the name before it is expanded. */
  get typedUser(): string {
    return this.get('user')?.value ?? userInfo().username;
  }

  /** Fills in the tokens of ssh_config(5), such as %h. */
  expand(text: string, where: string): string {
    if (!text.includes('%')) return text;
    const [tokens, r] = [this.tokens(), this.user];
    const C = createHash('sha1').update(`${tokens.l}${tokens.h}${tokens.p}${r}${tokens.j}`).digest('hex');
    return replaceTokens(text, { ...tokens, C, r }, where);
  }

  /** All but %r and %C, which hold the user's name. */
  private tokens(): Record<string, string> {
    const { hostName: h, alias: n } = this;
    const [l, p, j] = [hostname(), String(this.port), this.get('proxyjump')?.value ?? ''];
    const { uid, username: u } = userInfo();
    const k = this.get('hostkeyalias')?.value ?? n;
    const L = l.replace(/\..*/, '');
    return { d: home(), h, i: String(uid), j, k, L, l, n, p, u };
  }

  /** A path may also hold `~` and `${NAME}`. */
  expandPath(text: string, where: string): string {
    return expandTilde(replaceVariables(this.expand(text, where), where));
  }
}

function replaceTokens(text: string, tokens: Record<string, string>, where: string): string {
  return text.replace(/%(.?)/g, (token, letter: string) => {
    const value = letter === '%' ? '%' : tokens[letter];
    if (value === undefined) throw new InputError(`${where}: ${token} means nothing here. Write %% for a %.`);
    return value;
  });
}

function replaceVariables(text: string, where: string): string {
  return text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
    const value = process.env[name];
    if (value === undefined) throw new InputError(`${where}: The variable ${name} is not set. Export it.`);
    return value;
  });
}
