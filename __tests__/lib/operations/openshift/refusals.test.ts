import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { statePath } from '../../../../lib/model/stored/state-place';
import { checkCredentialsMode } from '../../../../lib/operations/openshift/credentials';
import { isNamedAsOwn } from '../../../../lib/operations/openshift/metadata';
import { refuseWhileNamespacesLive } from '../../../../lib/operations/openshift/uninstall';
import { scratchFolder } from '../../../support/folders';
import { clusterLab, DISCONNECTED } from './support';

process.env.HOPLAB_HOME = scratchFolder();

test('uninstall waits for the namespaces in this cluster, and not for those in another', async () => {
  await expect(refuseWhileNamespacesLive(clusterLab())).resolves.toBeUndefined();
  const instances = [{ index_key: 'org1', attributes: { data: { token: 'token', 'ca.crt': 'ca' } } }];
  const file = statePath('dev_cluster');
  mkdirSync(dirname(file));
  writeFileSync(
    file,
    JSON.stringify({ version: 4, resources: [{ type: 'kubernetes_secret_v1', name: 'tokens', instances }] }),
  );
  await expect(refuseWhileNamespacesLive(clusterLab())).rejects.toThrow(
    /dev--org1[^]*destroy dev_cluster[^]*uninstall dev/,
  );
  const elsewhere = clusterLab({}, { cluster: { egressFrom: ['198.51.100.20/32'] } });
  await expect(refuseWhileNamespacesLive(elsewhere)).resolves.toBeUndefined();
});

test('credentials that would end during the install are refused', () => {
  const lab = clusterLab({ credentialsMode: 'manual' });
  const lasting = (minutes) => ({ sessionToken: 't', expiration: new Date(Date.now() + minutes * 60_000) });
  expect(() => checkCredentialsMode(lab, lasting(20.5), true)).toThrow(/end in 20 minutes/);
  expect(() => checkCredentialsMode(lab, lasting(59), true)).not.toThrow();
});

test('a disconnected cluster may not mint its credentials', () => {
  expect(() => checkCredentialsMode(clusterLab({}, DISCONNECTED), {}, false)).toThrow(/cannot reach IAM/);
});

test("an infra id is the lab's own by the installer's way of making one", () => {
  const ids = ['dev-x7k2p', 'dev', 'dev-2-x7k2p', 'devel-x7k2p'];
  expect(ids.filter((id) => isNamedAsOwn(clusterLab(), id))).toEqual(['dev-x7k2p']);
});
