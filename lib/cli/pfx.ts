import { isatty } from 'node:tty';
import type { Command } from 'commander';
import { InputError } from '../base/errors';
import { MEGABYTE } from '../base/text-file';
import { answerQuery } from '../clients/pfx';
import {
  MAX_DAYS,
  MAX_ID_LENGTH,
  MAX_KEY_BITS,
  MAX_LENGTHS,
  MAX_NODES,
  MAX_QUERY_MEGABYTES,
  MAX_VALUE_LENGTHS,
} from '../model/settings/pfx-limits';

const LENGTHS = Object.entries({ ...MAX_LENGTHS, ...MAX_VALUE_LENGTHS })
  .filter(([key]) => key !== 'CN')
  .map(([key, length]) => `  ${key.padEnd(19)}${length} characters`);

const HELP = `
stdin is one JSON object of strings. An empty string counts as left out.
  fqdn               the CN; a name over 64 characters is cut and ends in a hash
  C, ST, L, O, OU    the rest of the subject
  days               3650 if left out
  key_pem, key_file  an RSA key in PEM, or its path; a new key if left out
  serial             hex or a UUID; random if left out
  not_before         an RFC 3339 time; a day ago if left out
  seal_key           gives pfx_sealed, encrypted with this, in place of pfx_base64
  nodes              for a batch: JSON from each id to its own fqdn, key_pem,
                     serial and not_before

stdout has pfx_base64 and thumbprint, or <id>:pfx_base64 and <id>:thumbprint.

Each of these has a limit.
  stdin              ${MAX_QUERY_MEGABYTES} MB
  nodes              ${MAX_NODES}, with ids of ${MAX_ID_LENGTH} characters
  days               ${MAX_DAYS}
  a key              ${MAX_KEY_BITS} bits, in a file of 1 MB
${LENGTHS.join('\n')}

Example:
  echo '{"fqdn": "web1.example.com"}' | hoplab pfx`;

export function addCommand(program: Command): void {
  program
    .command('pfx')
    .description("make self-signed, passwordless PFX files, as Terraform's external data source")
    .addHelpText('after', HELP)
    .action(async () => console.log(JSON.stringify(await answerQuery(await readStdin()))));
}

async function readStdin(): Promise<string> {
  if (isatty(0)) {
    throw new InputError(`Pipe a JSON object in, such as: echo '{"fqdn": "web1.example.com"}' | hoplab pfx`);
  }
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    length += chunk.length;
    if (length > MAX_QUERY_MEGABYTES * MEGABYTE)
      throw new InputError(
        `stdin is over ${MAX_QUERY_MEGABYTES} MB. Shorten its values, or split the batch.`,
      );
    chunks.push(chunk);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new InputError('stdin is not UTF-8.');
  }
}
