/** The secrets that this process has read, so that no message shows one, whoever wrote the text that it quotes. */
import { unescape } from 'node:querystring';

const MASK = '***';
/** A piece of a secret is recognised from this length on, since a server or a program may cut what it quotes. */
const PIECE = 8;
/** A shorter piece that is all letters is more likely a word of the message, such as "password". */
const SHORTEST_WORD = 14;
const LONG_TEXT = 100;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----([^]*?)-----END /g;
const HTML_ENTITIES: Readonly<Record<string, string>> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot' };

const held = new Set<string>();
/** Spellings that are not in `pieces` yet. Most runs print nothing, and never pay for the index. */
const unindexed: string[] = [];
const pieces = new Map<string, { readonly spelling: string; readonly offset: number }>();
const shortSpellings = new Set<string>();

/** Keeps a password or a token out of every later message. */
export function holdSecret(secret: string | undefined): void {
  if (secret?.trim()) hold(secret, [secret]);
}

/** Does the same for the private keys in a text. Their first and last lines are no secret, and nor is a certificate. */
export function holdKeysIn(text: string): void {
  const bodies = [...text.matchAll(PRIVATE_KEY)].map(([, body = '']) => body.replace(/\s/g, ''));
  if (bodies.length > 0) hold(text, bodies);
}

/** Does the same for the secrets that libraries take from the environment by themselves. */
export function holdSecretsOfEnvironment(): void {
  for (const [name, value = ''] of Object.entries(process.env)) {
    if (/^AWS_(SECRET_ACCESS_KEY|SESSION_TOKEN)$/.test(name)) holdSecret(value);
    if (!/^(https?|all)_proxy$/i.test(name)) continue;
    const password = /^(?:\w+:\/\/)?[^:/]*:(.+)@/.exec(value)?.[1];
    holdSecret(password);
    holdSecret(password && unescape(password));
  }
}

/** Replaces each held secret in a text, also one that is cut short, escaped or in base64. */
export function redact(text: string): string {
  if (held.size === 0) return text;
  unindexed.splice(0).forEach(index);
  const folded = foldCase(text);
  const isHidden = new Uint8Array(text.length);
  for (const [start, end] of [...longMatches(folded), ...shortMatches(text)]) isHidden.fill(1, start, end);
  return text.replace(/[^]/g, (character: string, at: number) =>
    !isHidden[at] ? character : isHidden[at - 1] ? '' : MASK,
  );
}

function hold(secret: string, secretParts: readonly string[]): void {
  if (held.has(secret)) return;
  held.add(secret);
  for (const spelling of new Set([...secretParts.flatMap(escapedSpellings), ...base64Spellings(secret)])) {
    if (spelling.length >= PIECE) unindexed.push(foldCase(spelling));
    // Two secrets may share a piece, of which the index keeps one. So a short one is also looked for whole.
    if (spelling && spelling.length < SHORTEST_WORD) shortSpellings.add(spelling);
  }
}

/** As it is, and as it stands in a URL, a form, JSON and HTML. */
function escapedSpellings(secret: string): string[] {
  const inForm = new URLSearchParams({ '': secret }).toString().slice(1);
  return [
    secret,
    encodeURIComponent(Buffer.from(secret).toString()),
    inForm,
    JSON.stringify(secret).slice(1, -1),
    secret.replace(/[&<>"]/g, (character) => `&${HTML_ENTITIES[character]};`),
  ];
}

/** Base64 spells a text in three ways, by how many bytes come before it, such as the user's name in a Basic header. */
function base64Spellings(secret: string): string[] {
  return [0, 1, 2].map((before) =>
    Buffer.from(' '.repeat(before) + secret)
      .toString('base64')
      .slice(Math.ceil((before * 4) / 3)),
  );
}

function index(spelling: string): void {
  // A large lab has a thousand keys. Any piece of twice the step still holds an indexed one.
  const step = spelling.length > LONG_TEXT ? PIECE : 1;
  for (let offset = 0; offset + PIECE <= spelling.length; offset += step) {
    pieces.set(spelling.slice(offset, offset + PIECE), { spelling, offset });
  }
}

function* longMatches(text: string): Iterable<[start: number, end: number]> {
  for (let at = 0; at + PIECE <= text.length; at += 1) {
    const found = pieces.get(text.slice(at, at + PIECE));
    if (!found) continue;
    const { spelling, offset } = found;
    const agrees = (place: number): boolean =>
      text[place] !== undefined && text[place] === spelling[place - at + offset];
    let [start, end] = [at, at + PIECE];
    while (agrees(start - 1)) start -= 1;
    while (agrees(end)) end += 1;
    const isWord = end - start < SHORTEST_WORD && /^[a-z ]+$/.test(text.slice(start, end));
    if (isWord && end - start < spelling.length) continue;
    yield [start, end];
    at = Math.max(at, end - PIECE);
  }
}

/** One of a few characters counts only as a whole word, or it would eat the message. */
function* shortMatches(text: string): Iterable<[start: number, end: number]> {
  for (const spelling of shortSpellings) {
    for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + 1)) {
      const end = at + spelling.length;
      const isInWord = /[A-Za-z0-9]/.test(text.charAt(at - 1) + text.charAt(end));
      if (spelling.length >= PIECE || !isInWord) yield [at, end];
    }
  }
}

/** Only ASCII, so that each character keeps its place. */
function foldCase(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}
