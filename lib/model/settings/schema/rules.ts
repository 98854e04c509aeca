import type { z } from 'zod';
import { list, oneOf, section, set, text, type TextRule } from './fields';
import { hostNames } from './host-names';

const LAST_PORT = 65535;

/** The normal form is `8080` or `9000-9010`. */
const portRange: TextRule = (typed) => {
  const [, start, end = start] = /^\s*([1-9]\d*)(?:\s*[-–]\s*([1-9]\d*))?\s*$/.exec(typed) ?? [];
  const [first, last] = [Number(start), Number(end)];
  if (!(first <= LAST_PORT && last <= LAST_PORT)) {
    return {
      message: 'Not a port or a range of ports.',
      mend: `Write a port from 1 to ${LAST_PORT}, or a range such as 9000-9010. Put several in a list: [80, 443].`,
    };
  }
  if (first > last) return { message: 'This range ends before it starts.', mend: `Write ${last}-${first}.` };
  return first === last ? `${first}` : `${first}-${last}`;
};

/** The first and the last port of a range in its normal form. */
export function boundsOf(range: string): [first: number, last: number] {
  const [first = 0, last = first] = range.split('-').map(Number);
  return [first, last];
}

const ruleSection = section({
  from: hostNames.describe('The nodes or groups that call.'),
  to: hostNames.describe('The nodes or groups that are called.'),
  ports: set(text<string, string | number>(portRange).meta({ type: ['string', 'integer'] }), {
    min: 1,
  }).describe('Ports, and ranges such as 9000-9010.'),
  protocol: oneOf(['tcp', 'udp']).prefault('tcp').describe('The protocol.'),
});

export type Rule = z.output<typeof ruleSection>;

export const rules = list(ruleSection).prefault([]).describe("Who may call whom among the tenant's nodes.");
