import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { environmentJsonSchema } from '../lib/environment/json-schema';

async function writeSchema(file: string): Promise<void> {
  const options = { ...(await resolveConfig(file)), filepath: file };
  await writeFile(file, await format(JSON.stringify(environmentJsonSchema()), options));
}

void writeSchema(join(__dirname, '..', 'environment.schema.json'));
