import { randomUUID } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { krb5Conf } from '../../lib/hosts/job-pod/krb5';
import { freePort } from '../../sandbox/loopback/sshd';
import { run } from '../../sandbox/run';
import { toolPath } from '../../sandbox/toolchain';
import { serveInJobImage } from './winrm';

export interface Kdc {
  readonly realm: string;
  /** TCP, on 127.0.0.1. */
  readonly port: number;
  /** The path of a krb5.conf for clients, to give as KRB5_CONFIG. */
  readonly config: string;
  addUser(name: string, password: string): Promise<void>;
  /** Creates principals such as `HTTP/win1.lab.test`, and returns the path of one keytab with their keys. */
  addServiceKeytab(...principals: string[]): Promise<string>;
  stop(): Promise<void>;
}

function serverConfig(realm: string, port: number, folder: string): string {
  return `[kdcdefaults]
  kdc_listen = ""
  kdc_tcp_listen = 127.0.0.1:${port}

[realms]
  ${realm} = {
    database_name = ${join(folder, 'principals')}
    key_stash_file = ${join(folder, 'stash')}
    default_principal_flags = +preauth
  }

[logging]
  kdc = STDERR
`;
}

/** Starts a real MIT KDC for a throw-away realm, whose files go in a new folder under `parent`. */
export async function startKdc(parent: string, realm = 'LAB.TEST'): Promise<Kdc> {
  const folder = mkdtempSync(join(parent, 'kdc-'));
  const port = await freePort();
  const env = { KRB5_CONFIG: join(folder, 'krb5.conf'), KRB5_KDC_PROFILE: join(folder, 'kdc.conf') };
  writeFileSync(env.KRB5_CONFIG, krb5Conf(realm, port));
  writeFileSync(env.KRB5_KDC_PROFILE, serverConfig(realm, port, folder));

  // The tools ask for a password twice. Typing it keeps it out of their command lines.
  const administer = (command: string[], password?: string) =>
    run(toolPath('in-job-image'), command, {
      env: { ...process.env, ...env },
      input: password && `${password}\n${password}\n`,
    });
  const kadmin = (words: string[], password?: string) =>
    administer(['kadmin.local', '-p', 'admin', ...words], password);

  await administer(['kdb5_util', 'create', '-s'], randomUUID());
  const { stop } = await serveInJobImage(['krb5kdc', '-n'], env, /commencing operation/);
  return {
    realm,
    port,
    config: env.KRB5_CONFIG,
    async addUser(name, password) {
      await kadmin(['add_principal', name], password);
    },
    async addServiceKeytab(...principals) {
      const keytab = join(folder, `${randomUUID()}.keytab`);
      for (const principal of principals) await kadmin(['add_principal', '-randkey', principal]);
      await kadmin(['ktadd', '-k', keytab, ...principals]);
      return keytab;
    },
    stop,
  };
}
