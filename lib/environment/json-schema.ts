import * as z from 'zod';
import { environmentSchema } from '../model/settings/schema/environment';

/** The JSON Schema that gives editors completion and catches misspelt keys. `hoplab check` is stricter. */
export function environmentJsonSchema(): object {
  const schema = z.toJSONSchema(environmentSchema, { target: 'draft-7', io: 'input' });
  return { title: 'hoplab environment', ...schema };
}
