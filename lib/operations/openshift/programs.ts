/** Gets the user's openshift-install and oc onto the installer's host. */
import { createHash } from 'node:crypto';
import { closeSync, createReadStream, openSync, readSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { HoplabError, InputError } from '../../base/errors';
import type { InstallerHost } from './installer-host';
import { openshiftOf } from './settings';

const PROGRAMS = {
  'openshift-install': { flag: '--installer', version: ['version'] },
  oc: { flag: '--oc', version: ['version', '--client'] },
};

export type ProgramName = keyof typeof PROGRAMS;

export interface Program {
  readonly name: ProgramName;
  readonly path: string;
}

/** A lost connection costs one piece. */
const PIECE_BYTES = 8 * 2 ** 20;
const PIECE_TIMEOUT_MS = 10 * 60_000;
const PIECES_PER_NOTICE = 12;

export function findProgram(name: ProgramName, given?: string): Program {
  const advice = `Give ${PROGRAMS[name].flag} the unpacked ${name} for Linux, from https://mirror.openshift.com.`;
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const path = given ?? folders.map((folder) => join(folder, name)).find(isFile);
  if (path === undefined) throw new InputError(`${name} is not on PATH. ${advice}`);
  const head = Buffer.alloc(4);
  try {
    const file = openSync(path, 'r');
    try {
      readSync(file, head);
    } finally {
      closeSync(file);
    }
  } catch (error) {
    throw new InputError(`Cannot read ${path} (${(error as NodeJS.ErrnoException).code}). ${advice}`);
  }
  if (['\x7fELF', '#!'].some((start) => head.toString('latin1').startsWith(start))) return { name, path };
  throw new InputError(`${path} is not a Linux program, and it has to run on the lab's host. ${advice}`);
}

export function hashOnHost(host: InstallerHost, name: ProgramName): Promise<string> {
  return host.call(`look for ${name}`, 'program_hash', name).then((hash) => hash.trim());
}

export async function copyProgram(host: InstallerHost, { name, path }: Program): Promise<void> {
  const digest = createHash('sha256');
  for await (const piece of pieces(path)) digest.update(piece);
  const hash = digest.digest('hex');
  if (hash === (await hashOnHost(host, name))) return host.log(`${name} is on the host already.`);

  await host.call(`copy ${name}`, 'begin_program', name);
  const { size } = statSync(path);
  let [offset, count] = [0, 0];
  for await (const piece of pieces(path)) {
    if (count++ % PIECES_PER_NOTICE === 0) host.log(`Copying ${name}: ${Math.floor((100 * offset) / size)}%`);
    const stdin = (await promisify(gzip)(piece, { level: 1 })).toString('base64');
    const write = `dd of=/opt/hoplab/openshift/${name}.part bs=1M seek=${offset} oflag=seek_bytes conv=notrunc status=none`;
    const { code, stderr } = await host.retrying((connection) =>
      connection.exec(`base64 -d | gunzip | sudo -n ${write}`, { stdin, timeoutMs: PIECE_TIMEOUT_MS }),
    );
    if (code !== 0) throw new HoplabError(`installer: could not copy ${name}: ${stderr.trim()}`);
    offset += piece.length;
  }
  await host.call(`copy ${name}`, 'finish_program', name, hash);
}

/** On the host, since this machine may not run Linux programs. */
export async function checkVersion(host: InstallerHost, { name, path }: Program): Promise<void> {
  const { flag, version } = PROGRAMS[name];
  const task = `run ${name} (is it built for this host's processor?)`;
  const output = await host.call(task, 'run_program', name, ...version);
  const pattern = name === 'oc' ? /^Client Version: v?(\d+\.\d+)/m : /^\S*openshift-install v?(\d+\.\d+)/m;
  const found = pattern.exec(output)?.[1];
  const wanted = openshiftOf(host.lab).version;
  if (found === wanted) return;
  throw new InputError(
    `${path} is ${found ? `version ${found}` : `not a release of ${name}`}, and the lab is made for ${wanted}. ` +
      `Give ${flag} another, or change openshift.version and deploy.`,
  );
}

function pieces(path: string): AsyncIterable<Buffer> {
  return createReadStream(path, { highWaterMark: PIECE_BYTES });
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
