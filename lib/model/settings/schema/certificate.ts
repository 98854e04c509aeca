import type { z } from 'zod';
import { DEFAULT_DAYS, MAX_DAYS, MAX_LENGTHS } from '../pfx-limits';
import { integer, section, text, type TextRule } from './fields';
import { oneLine } from './free-text';
import { relativePath } from './source';

const country: TextRule = (typed) =>
  /^[A-Za-z]{2}$/.test(typed.trim())
    ? typed.trim().toUpperCase()
    : { message: 'Not a country code.', mend: 'Write two letters, such as US.' };

const subjectSection = section({
  C: text(country).optional().describe('The country, as two letters.'),
  ST: text(oneLine(MAX_LENGTHS.ST)).optional().describe('The state or province.'),
  L: text(oneLine(MAX_LENGTHS.L)).optional().describe('The locality.'),
  O: text(oneLine(MAX_LENGTHS.O)).optional().describe('The organisation.'),
  OU: text(oneLine(MAX_LENGTHS.OU)).optional().describe('The organisational unit.'),
});

export type Subject = z.output<typeof subjectSection>;

export const certificateSection = section({
  subject: subjectSection.prefault({}).describe("The subject, apart from CN, which is the node's DNS name."),
  days: integer(1, MAX_DAYS).prefault(DEFAULT_DAYS).describe('How long a certificate lasts.'),
  keyFile: relativePath('Make it relative to the project.')
    .optional()
    .describe('One RSA key for all nodes, relative to the project. Each node gets its own if left out.'),
});
