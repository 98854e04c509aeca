import { domainToASCII } from 'node:url';
import fc from 'fast-check';
import { EnvironmentError, parseEnvironment } from '../../lib/environment';
import { formatPath } from '../../lib/environment/problems';
import { FREE_FIELDS } from './support/destinations';
import { FIELDS, schemaStrings, stringsIn } from './support/fields';
import { AWKWARD, PIECES, SEED, SIGNS } from './support/pieces';
import { PUBLIC_KEY, sampleOf } from './support/samples';

const RUNS = Number(process.env.FREE_TEXT_RUNS ?? 3);

// JSON is YAML, and its escapes can hold any character.
const parse = (settings) => parseEnvironment('dev', JSON.stringify(settings));

/** What a text may become: it may lose the space around it, a key its comment, and a domain its Unicode. */
function normalForms(typed, sample) {
  if (sample.startsWith(PUBLIC_KEY)) return [PUBLIC_KEY];
  const trimmed = typed.trim();
  const isDomain = /\.(com|internal)\b/.test(sample);
  return [typed, trimmed, ...(isDomain ? [trimmed.replace(/[^:/]+/g, toPunycode)] : [])];
}

const toPunycode = (part) => (/[\u0080-\uffff]/.test(part) ? domainToASCII(part) : part);

/** Fails unless the text is refused by name or kept. Returns what was kept, unless it was refused. */
function keptOf(place, typed) {
  let environment;
  try {
    environment = parse(place.set(typed));
  } catch (error) {
    if (!(error instanceof EnvironmentError)) throw error;
    expect(error.problems.map(({ path }) => path)).toContain(formatPath(place.pathWith(typed)));
    return undefined;
  }
  const strings = stringsIn(
    JSON.parse(JSON.stringify(environment), (key, value) => (key === 'varsJson' ? JSON.parse(value) : value)),
  );
  const kept = normalForms(typed, place.text).find((form) => strings.includes(form));
  // Such as `8h`, which is kept as a number.
  if (kept === undefined && typed.trim() === place.text)
    expect(environment).toEqual(parse(place.set(place.text)));
  else expect(strings).toContain(kept ?? typed);
  return kept ?? '';
}

const insert = (text, at, piece) => text.slice(0, at) + piece + text.slice(at);

test('the walk of the schema finds texts, list entries, keys and both forms of a value', () => {
  expect(FIELDS).toEqual(
    expect.arrayContaining(['region', 'account', 'tags.<key>', 'tenants.*.allow[]', 'state', 'state.prefix']),
  );
  expect(FREE_FIELDS.filter((field) => !FIELDS.includes(field))).toEqual([]);
});

test.each(FIELDS)('%s keeps a text or refuses it by name, and has a destination if it is free', (field) => {
  const place = sampleOf(field);
  const sample = place.text;

  // Before the last character, where nothing is trimmed.
  const within = (signs) => insert(sample, sample.length - 1, signs.join(''));
  const taken = SIGNS.filter((sign) => schemaStrings(place.set(within([sign]))).length > 0);
  const kept = [keptOf(place, within(taken))];
  // If no sign is taken, that was the sample itself.
  if (taken.length === 0) expect(kept).not.toEqual([undefined]);
  if (taken.length < SIGNS.length) kept.push(keptOf(place, within(SIGNS)));

  const pieces = fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1, maxLength: 3 });
  const at = fc.oneof(fc.constantFrom(0, sample.length), fc.nat(sample.length));
  fc.assert(
    fc.property(at, pieces, (at, pieces) => {
      kept.push(keptOf(place, insert(sample, at, pieces)));
    }),
    { numRuns: RUNS, seed: SEED * FIELDS.length + FIELDS.indexOf(field) },
  );

  expect({ isFree: kept.some((text) => AWKWARD.test(text ?? '')) }).toEqual({
    isFree: FREE_FIELDS.includes(field),
  });
});
