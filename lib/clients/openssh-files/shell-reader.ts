import { InputError } from '../../base/errors';
import { home } from './files';

export interface ShellContext {
  /** Names a line of the text in errors. */
  readonly where: (line: number) => string;
  readonly variable: (name: string) => string | undefined;
}

export interface Word {
  readonly text: string;
  readonly line: number;
  /** Whether it refers to a variable that is not set, and has no default for it. */
  readonly incomplete: boolean;
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\\': '\\', "'": "'", '"': '"' };

/** Splits text into words as sh does, and runs nothing. Errors never quote the text, which may hold secrets. */
export class ShellReader {
  private position = 0;
  private wordStart = 0;
  private wordLine = 1;
  private incomplete = false;

  constructor(
    private readonly text: string,
    private readonly context: ShellContext,
  ) {}

  get done(): boolean {
    return this.position >= this.text.length;
  }

  /** The words of the next command. Each is expanded when asked for, so it sees what those before it set. */
  *command(): Generator<Word, void> {
    for (;;) {
      this.take(/(?:[^\S\n]|\\\n)*(?:#.*)?/y);
      if (this.done || this.take(/[\n;]/y)) return;
      yield this.word();
    }
  }

  private word(): Word {
    this.wordLine += this.text.slice(this.wordStart, this.position).split('\n').length - 1;
    this.wordStart = this.position;
    this.incomplete = false;
    const tilde = this.take(/(\w+=)?~(?=[/\s;]|$)/y);
    let text = tilde ? `${tilde[1] ?? ''}${home()}` : '';
    while (!this.done && !/[\s;]/.test(this.text.charAt(this.position))) text += this.piece();
    return { text, line: this.wordLine, incomplete: this.incomplete };
  }

  private piece(): string {
    if (this.take(/'/y)) return this.take(/([^']*)'/y)?.[1] ?? this.unclosed();
    if (this.take(/\$'/y)) {
      const quoted = this.take(/((?:[^'\\]|\\[^])*)'/y)?.[1] ?? this.unclosed();
      return quoted.replace(
        /\\([^])/g,
        (_, code: string) => ESCAPES[code] ?? this.refuse("This escape in $'...'"),
      );
    }
    if (this.take(/"/y)) {
      let text = '';
      while (!this.take(/"/y)) text += this.done ? this.unclosed() : this.character(/\\([$`"\\\n])/y);
      return text;
    }
    if (this.take(/[|&<>()]/y)) this.refuse('An unquoted |, &, <, > or bracket');
    return this.character(/\\([^])/y);
  }

  /** One character, or the variable that starts at it. */
  private character(escape: RegExp): string {
    const escaped = this.take(escape)?.[1];
    if (escaped !== undefined) return escaped === '\n' ? '' : escaped;
    if (this.take(/`|\$\(/y)) this.refuse('Command substitution');
    const reference = this.take(/\$([a-z_]\w*)/iy) ?? this.take(/\$\{([a-z_]\w*)(?:\}|(:?-))/iy);
    if (reference) return this.expand(reference[1] ?? '', reference[2]);
    if (this.take(/\$[{\d$!?#*@-]/y)) this.refuse('A $ other than $NAME, ${NAME} and ${NAME:-default}');
    return this.text.charAt(this.position++);
  }

  private expand(name: string, operator: string | undefined): string {
    const value = this.context.variable(name);
    if (operator === undefined) {
      this.incomplete ||= value === undefined;
      return value ?? '';
    }
    let fallback = '';
    while (!this.take(/\}/y)) fallback += this.done ? this.unclosed() : this.piece();
    return value === undefined || (value === '' && operator === ':-') ? fallback : value;
  }

  private take(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.position;
    const match = sticky.exec(this.text);
    if (match) this.position = sticky.lastIndex;
    return match;
  }

  private unclosed(): never {
    throw new InputError(`${this.context.where(this.wordLine)}: A quote or brace is never closed. Close it.`);
  }

  private refuse(what: string): never {
    throw new InputError(
      `${this.context.where(this.wordLine)}: ${what} is refused, since hoplab runs no shell. ` +
        'Write the value itself in single quotes, or refer to an exported variable.',
    );
  }
}
