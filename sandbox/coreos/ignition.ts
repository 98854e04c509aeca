/** A stand-in for Ignition. It knows a small part of spec 3, and refuses all else. */
import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { HoplabError } from '../../lib/base/errors';
import { run } from '../run';

const DATA_URL = 'data:;base64,';

const user = z.strictObject({
  name: z.string().regex(/^[a-z_][a-z0-9_-]*$/),
  sshAuthorizedKeys: z.array(z.string()).default([]),
});

const file = z.strictObject({
  // Nothing but /etc, and no `..`. Most else is read-only on CoreOS.
  path: z.string().regex(/^\/etc(\/\w[\w.@-]*)+$/),
  mode: z.int().min(0).max(0o777).default(0o644),
  contents: z.strictObject({ source: z.templateLiteral([DATA_URL, z.base64()]) }),
});

const known = z.strictObject({
  ignition: z.strictObject({ version: z.string() }),
  passwd: z.strictObject({ users: z.array(user) }).optional(),
  storage: z.strictObject({ files: z.array(file) }).optional(),
});

/** `validator` is the real ignition-validate. Like Ignition, this runs before the boot, which a fault prevents. */
export async function applyIgnition(root: string, userData: string, validator: string): Promise<void> {
  await run(validator, ['-'], { input: userData });
  const { data: config, error } = known.safeParse(JSON.parse(userData));
  if (error) throw new HoplabError(`the stand-in for Ignition does not know:\n${z.prettifyError(error)}`);

  const inRoot = (command: string[], input?: string): Promise<string> =>
    run('unshare', ['--root', root, ...command], { input, env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' } });
  for (const { name, sshAuthorizedKeys } of config.passwd?.users ?? []) {
    await inRoot(['useradd', '--create-home', '--password=*', '--shell=/bin/bash', name]);
    const script = 'umask 077; mkdir -p "$0/authorized_keys.d"; cat >"$0/authorized_keys.d/ignition"';
    const keys = sshAuthorizedKeys.map((key) => `${key}\n`).join('');
    await inRoot(['sh', '-ec', `${script}; chown -R "$1:" "$0"`, `/home/${name}/.ssh`, name], keys);
  }
  for (const { path, mode, contents } of config.storage?.files ?? []) {
    const target = join(root, path);
    if (existsSync(target)) throw new HoplabError(`Ignition does not overwrite ${path}, which exists`);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, Buffer.from(contents.source.slice(DATA_URL.length), 'base64'), { flag: 'wx' });
    chmodSync(target, mode);
  }
  const result = JSON.stringify({ userConfigProvided: true }, null, 2);
  writeFileSync(join(root, 'etc/.ignition-result.json'), result, { mode: 0o600 });
}
