import { type Command, InvalidArgumentError } from 'commander';
import type { Source } from '../base/sources';
import { deregisterOctopus } from '../clients/octopus/machines';
import { OctopusSpace } from '../clients/octopus/space';
import { deregisterPuppet, puppetServers } from '../clients/puppet/servers';
import type { Endpoint } from '../model/settings/types';

interface OctopusOptions {
  readonly url: string;
  readonly name: string;
  readonly thumbprint: string;
  readonly space?: string;
  readonly ca?: string;
}

interface PuppetOptions {
  readonly server: Endpoint;
  readonly name: string;
  readonly puppetdb?: Endpoint;
  readonly mark?: string;
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

export function addCommand(program: Command): void {
  const deregister = program
    .command('deregister')
    .description('remove one record from Octopus or Puppet, as the destroy hooks do');

  deregister
    .command('octopus')
    .description('delete the machine whose name and thumbprint both match (key in OCTOPUS_API_KEY)')
    .requiredOption('--url <url>', "the server's https address", parseUrl)
    .requiredOption('--name <name>', "the machine's name")
    .requiredOption('--thumbprint <hex>', "its certificate's thumbprint", parseThumbprint)
    .option('--space <name or id>', 'the default space if left out')
    .option('--ca <file>', 'a private CA bundle (default: OCTOPUS_CA, if set)')
    .action(async ({ url, name, thumbprint, space, ca }: OctopusOptions) => {
      const access = {
        url,
        space,
        apiKey: { variable: 'OCTOPUS_API_KEY' },
        ca: ca || process.env.OCTOPUS_CA ? source(ca, 'OCTOPUS_CA') : undefined,
      };
      console.log(await deregisterOctopus(await OctopusSpace.open(access), name, thumbprint));
    });

  deregister
    .command('puppet')
    .description('revoke and delete a certificate or request, and deactivate the node in PuppetDB')
    .requiredOption('--server <host[:port]>', 'the Puppet CA', endpointParser(8140))
    .requiredOption('--name <certname>', "the node's certname", parseCertname)
    .option('--puppetdb <host[:port]>', 'PuppetDB', endpointParser(8081))
    .option('--mark <mark>', "leave the record unless it carries this instance id or lab's mark")
    .option('--ca <file>', 'the CA bundle (default: PUPPET_CA)')
    .option('--cert <file>', 'the client certificate (default: PUPPET_CERT)')
    .option('--key <file>', 'its key (default: PUPPET_KEY)')
    .action(async ({ server, puppetdb, name, mark, ca, cert, key }: PuppetOptions) => {
      const access = {
        server,
        puppetdb,
        ca: source(ca, 'PUPPET_CA'),
        cert: source(cert, 'PUPPET_CERT'),
        key: source(key, 'PUPPET_KEY'),
      };
      console.log(
        await deregisterPuppet(
          puppetServers(access, () => undefined),
          name,
          mark ? [mark] : [],
        ),
      );
    });
}

function source(file: string | undefined, variable: string): Source {
  return file ? { file } : { variable };
}

function parseUrl(text: string): string {
  if (/^https:\/\/[^/@?#\s]+[^?#\s]*$/i.test(text) && URL.canParse(text)) return text.replace(/\/+$/, '');
  throw new InvalidArgumentError('Give an https address, such as https://octopus.example.com.');
}

function parseThumbprint(text: string): string {
  const hex = text.replace(/[:\s]/g, '');
  if (/^[0-9a-f]{40}$/i.test(hex)) return hex;
  throw new InvalidArgumentError('Give 40 hex digits.');
}

function parseCertname(text: string): string {
  if (/^[a-z0-9][\w.-]*$/i.test(text) && text.toLowerCase() !== 'ca') return text.toLowerCase();
  throw new InvalidArgumentError("Give one node's certname, such as web1.org1.dev.lab.internal.");
}

function endpointParser(defaultPort: number): (text: string) => Endpoint {
  return (text) => {
    const [, host, port = defaultPort] = /^([\w.-]+)(?::(\d{1,5}))?$/.exec(text) ?? [];
    if (host && Number(port) <= 65535) return { host, port: Number(port) };
    throw new InvalidArgumentError(`Give a host name, or one with a port such as :${defaultPort}.`);
  };
}
