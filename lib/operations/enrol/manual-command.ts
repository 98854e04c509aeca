import type { Source } from '../../base/sources';
import { quote } from '../../clients/ssh/shell';
import type { Endpoint, ServerName } from '../../model/settings/types';

const word = (text: string): string => (/^[\w.:/-]+$/.test(text) ? text : quote(text));

/** A call of `hoplab deregister`, which takes its credentials from the variables that `sources` names. */
export function deregisterCommand(
  server: ServerName,
  options: Record<string, string | Endpoint | undefined>,
  sources: Record<string, Source | undefined>,
): string {
  const variables = Object.entries(sources).flatMap(([variable, source]) => {
    if (source === undefined) return [];
    if ('file' in source) return [`${variable}="$(cat <${word(source.file)})"`];
    return source.variable === variable ? [] : [`${variable}="$${source.variable}"`];
  });
  const flags = Object.entries(options).flatMap(([flag, value]) =>
    value ? [`--${flag} ${word(typeof value === 'string' ? value : `${value.host}:${value.port}`)}`] : [],
  );
  return [...variables, 'npx hoplab deregister', server, ...flags].join(' ');
}
