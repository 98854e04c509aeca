import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { artifactDir, ensureBuilt } from '../../sandbox/setup/cache';

test('an interrupted build is redone from nothing, and a finished one is kept', async () => {
  const cache = mkdtempSync(join(tmpdir(), 'hoplab-cache-'));
  jest.replaceProperty(process, 'env', { ...process.env, HOPLAB_CACHE: cache });
  jest.spyOn(console, 'error').mockImplementation();
  let attempts = 0;
  const artifact = {
    name: 'thing',
    description: 'a thing',
    recipe: ['a'],
    async build(dir: string) {
      mkdirSync(dir, { recursive: true });
      writeFileSync(join(dir, `attempt-${++attempts}`), '');
      if (attempts === 1) throw new Error('interrupted');
    },
  };
  try {
    await expect(ensureBuilt(artifact)).rejects.toThrow('interrupted');
    await Promise.all([ensureBuilt(artifact), ensureBuilt(artifact)]);
    expect(readdirSync(artifactDir(artifact))).toEqual(['attempt-2']);
    expect(artifactDir({ ...artifact, recipe: ['b'] })).not.toBe(artifactDir(artifact));
  } finally {
    jest.restoreAllMocks();
    rmSync(cache, { recursive: true });
  }
});
