import { writePrivateFile } from '../../../../lib/base/private-files';
import { useStatePlace } from '../../../../lib/lab/state/place';
import { statePath } from '../../../../lib/model/stored/state-place';
import { preflight } from '../../../../lib/operations/preflight/destroy';
import { scratchFolder } from '../../../support/folders';

const home = scratchFolder();
const namespace = { type: 'kubernetes_namespace_v1', name: 'all', instances: [{ attributes: {} }] };
const leaveInCluster = (...resources) =>
  writePrivateFile(statePath('dev_cluster'), JSON.stringify({ version: 4, resources }));
const start = (part) => preflight({ lab: 'dev', part, protected: false });

beforeEach(() => {
  process.env.HOPLAB_HOME = home;
  delete process.env.HOPLAB_AWS_ONLY;
  useStatePlace('local');
  leaveInCluster(namespace);
});

test('the lab stays while its cluster stack has resources, as after Ctrl-C', async () => {
  await expect(start('lab')).rejects.toThrow(/nothing was removed from AWS.*hoplab destroy dev/);
  await expect(start('cluster')).resolves.toBeUndefined();
  leaveInCluster({ ...namespace, mode: 'data' });
  await expect(start('lab')).resolves.toBeUndefined();
});

test('HOPLAB_AWS_ONLY does not wait for the cluster stack', async () => {
  process.env.HOPLAB_AWS_ONLY = '1';
  await expect(start('lab')).resolves.toBeUndefined();
});
