/** Where a credential is read from. The environment file holds the place, never the credential. */
import * as z from 'zod';
import type { Source } from '../../../base/sources';
import { type Fault, secretFault } from './faults';
import { report, section, text, type TextRule, written } from './fields';
import { oneLine } from './free-text';

const HOW = 'Write { variable: NAME } or { file: path }';

const PASTED: Fault = {
  message: 'This looks like the credential itself, which must not be in this file.',
  mend: 'Name the place where it is kept, and replace a secret if this file has been shared.',
  secret: true,
};

/** The usual advice on a pasted key is meant for SSH keys. */
const place = (rule: TextRule): z.ZodType<string, string> =>
  text(rule, (typed) =>
    secretFault(typed) || /-----BEGIN |^\s*API-\w+\s*$/.test(typed) ? PASTED : undefined,
  );

export function relativePath(mend: string): z.ZodType<string, string> {
  return place((typed) => {
    const path = oneLine(1024)(typed);
    if (typeof path !== 'string') return { ...path, secret: true };
    if (!/^([/\\~]|[A-Za-z]:)/.test(path)) return path;
    return { message: 'This path would go into state, and hold on one machine only.', mend };
  });
}

const file = relativePath(
  'Make it relative to the project, or use { variable: NAME }, which may hold the content or a path.',
);

const variable = place((typed) =>
  /^[A-Za-z_]\w*$/.test(typed)
    ? typed
    : {
        message: 'Not the name of a variable.',
        mend: 'Write the name alone, of letters, digits and "_", with no "$".',
        secret: true,
      },
);

const mapping = section({
  file: file.optional().describe('A file, relative to the project.'),
  variable: variable.optional().describe('An environment variable that holds the content, or a path to it.'),
}).transform(({ file, variable }, context): Source => {
  if (file !== undefined && variable === undefined) return { file };
  if (variable !== undefined && file === undefined) return { variable };
  return report(context, { message: 'This takes either a file or a variable.', mend: `${HOW}.` });
});

/** A lone text stands for a file. */
export const source = written<Source, Source | string>(
  z.union([file.transform((path) => ({ file: path })), mapping]),
);

function refuseText(typed: unknown, context: z.RefinementCtx): unknown {
  if (typeof typed !== 'string') return typed;
  return report(context, {
    message: 'This key takes the place of a secret, not the secret itself.',
    mend: `${HOW}, and replace the secret if this file has been shared.`,
    secret: true,
  });
}

/** For keys under which a lone text is far more likely the secret than a path. */
export const secretSource = written<Source, Source>(z.preprocess(refuseText, mapping));
