import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BACKSTAGE } from '../addresses';
import { companyName } from '../aws/company';
import { issueCertificate } from '../daemon/certificates';
import { Service } from '../daemon/service';
import { REGISTRY_PASSWORD, REGISTRY_USER } from '../logins';
import { run } from '../run';

const DIR = '/run/registry';
const PORT = 5000;

/** The registry takes no other hash. Node has no bcrypt, and every Debian has Perl. */
function bcrypt(password: string): Promise<string> {
  const salt = `$2b$05$${randomBytes(11).toString('hex')}`;
  return run('perl', ['-e', 'print crypt(<STDIN>, $ARGV[0])', salt], { input: password });
}

/** Starts the company's registry, empty, from the folder that holds its unpacked package. */
export async function startRegistry(unpacked: string): Promise<Service> {
  const host = companyName('registry');
  const { key, cert } = await issueCertificate('registry', [host]);
  const [logins, settings] = [join(DIR, 'htpasswd'), join(DIR, 'config.yml')];
  mkdirSync(DIR);
  writeFileSync(logins, `${REGISTRY_USER}:${await bcrypt(REGISTRY_PASSWORD)}\n`);
  writeFileSync(
    settings,
    JSON.stringify({
      version: '0.1',
      storage: { filesystem: { rootdirectory: join(DIR, 'images') } },
      auth: { htpasswd: { realm: host, path: logins } },
      http: { addr: `${BACKSTAGE.registry}:${PORT}`, tls: { certificate: cert, key } },
    }),
  );
  const program = join(unpacked, 'usr/bin/docker-registry');
  const service = new Service('registry', `https://${host}:${PORT}`, program, ['serve', settings]);
  return service.ready('/', { hostname: BACKSTAGE.registry, headers: { host } });
}
