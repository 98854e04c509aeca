import { SERVERS } from '../support/plans';
import { synth } from '../support/synth';

const { resource } = synth({ awx: SERVERS.awx }).cluster;

test('the first deploy after release 0.1.0 runs the sync, although the file is unchanged', () => {
  // Terraform replaces the step when its triggers differ from those in state, which were these two.
  expect(Object.keys(resource.terraform_data.sync_awx.triggers_replace).sort()).not.toEqual([
    'hook',
    'input',
  ]);
});

test('it also replaces the token, of which AWX may hold copies under any name', () => {
  expect(resource.kubernetes_secret_v1.tokens.metadata.name).toBe('awx-token-2');
});
