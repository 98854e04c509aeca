import { buffer } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import type { Command } from 'commander';
import { InputError } from '../errors';
import { answerQuery } from '../pfx';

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
  const bytes = await buffer(process.stdin);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError('stdin is not UTF-8.');
  }
}
