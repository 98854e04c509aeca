import { mapValues } from 'es-toolkit';
import { holdSecret } from '../../base/secrets';
import { readContent, readSecret } from '../../base/sources';
import type { ProvisionStep } from '../../model/settings/types';

/** A step's secret variables. One of several lines, such as a key, ends with a line break. */
export function readSecrets({
  file,
  secrets,
}: Pick<ProvisionStep, 'file' | 'secrets'>): Record<string, string> {
  return mapValues(secrets, (source, name) => {
    const what = `The secret ${name} of ${file}`;
    const text = readContent(source, what, () => true);
    if (!text.includes('\n')) return readSecret(source, what);
    // A script may print one line of it. The shortest, such as a brace, are left out.
    [text, ...(text.match(/\S.{4,}\S/g) ?? [])].forEach(holdSecret);
    return `${text}\n`;
  });
}
