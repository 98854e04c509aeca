/* Real Terraform and OpenTofu, with a server on loopback for their http backend. */
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { readLocks, refuseWhileLocked } from '../../../../lib/lab/state/locks';
import { attributesIn, readState } from '../../../../lib/lab/state/read';
import { NOTE_KEY } from '../../../../lib/model/stored/lab-note';
import { toolchainEnv } from '../../../../sandbox/toolchain';
import { scratchFolder } from '../../../support/folders';

Object.assign(process.env, toolchainEnv());

describe.each(['terraform', 'tofu'])('%s', (binary) => {
  const outdir = scratchFolder();
  const folder = join(outdir, 'stacks', 'mine');
  const held = { state: '', lock: '' };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (request.method === 'LOCK' && held.lock) return response.writeHead(423).end(held.lock);
    if (request.method === 'GET') return response.writeHead(held.state ? 200 : 404).end(held.state);
    if (request.method === 'POST') held.state = body;
    else held.lock = request.method === 'LOCK' ? body : '';
    response.end();
  });
  const run = (...args) => promisify(execFile)(binary, args, { cwd: folder, env: process.env });

  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const address = `http://127.0.0.1:${server.address().port}/state`;
    const stack = {
      '//': { [NOTE_KEY]: JSON.stringify({ lab: 'dev', part: 'lab', isUsersStack: true }) },
      terraform: { backend: { http: { address, lock_address: address, unlock_address: address } } },
      resource: { terraform_data: { mine: { triggers_replace: 'one' } } },
    };
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'cdk.tf.json'), JSON.stringify(stack));
    Object.assign(process.env, { CDKTF_OUTDIR: outdir, TERRAFORM_BINARY_NAME: binary });
  });
  afterAll(() => server.close());

  test('a backend that is not set up is an error with a remedy, and not an empty state', async () => {
    await expect(readState('dev', 'lab', 'local')).rejects.toThrow('run: npx cdktf diff mine');
  });

  test('the state is empty until the first deploy, and then holds its resources', async () => {
    await run('init');
    expect((await readState('dev', 'lab', 'local')).resources ?? []).toEqual([]);
    expect(await readLocks('dev', 'local')).toEqual([]);
    await run('apply', '-auto-approve');
    const ids = attributesIn(await readState('dev', 'lab', 'local'), 'terraform_data', 'mine', 'id');
    expect(held.state).toContain(ids['']);
  });

  test('a lock is seen and released, and the state stays as it is', async () => {
    const { state } = held;
    held.lock = JSON.stringify({ ID: 'abc-123', Who: 'runner@ci', Created: '2027-01-01T10:00:00Z' });
    // With this one backend, Terraform 1.11 prints its own attempt in place of the holder's.
    const holder = binary === 'tofu' ? 'runner@ci, since 2027-01-01 10:00:00' : '';
    await expect(refuseWhileLocked('dev', 'local')).rejects.toThrow(`mine is locked by ${holder}`);
    await (await readLocks('dev', 'local'))[0].release();
    expect(await readLocks('dev', 'local')).toEqual([]);
    expect(held).toEqual({ state, lock: '' });
  });
});
