import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../lib/base/package-files';
import { sampleImage } from '../setup/sample-registry';

/** The one question that `oc` answers about a cluster, in the folder where commands.py keeps its state. */
const ROUTER_QUERY =
  '--kubeconfig\\ *" get service router-default --namespace openshift-ingress --output jsonpath={.status.loadBalancer.ingress[0].hostname}"*';

/** Writes stand-ins for openshift-install and oc of a version such as 4.19.3, each as one file. */
export function buildStandIns(folder: string, version: string): { installer: string; oc: string } {
  const source = join(folder, 'source');
  const [installer, oc] = [join(folder, 'openshift-install'), join(folder, 'oc')];
  mkdirSync(source, { recursive: true });
  cpSync(packagePath('sandbox/openshift'), source, { recursive: true });
  // The sandbox's one image stands in for the release too.
  const digest = sampleImage().get('manifests/latest')?.digest;
  writeFileSync(join(source, 'release.py'), `VERSION = "${version}"\nRELEASE_DIGEST = "${digest}"\n`);
  execFileSync('python3', [
    '-m',
    'zipapp',
    source,
    '--output',
    installer,
    '--python',
    '/usr/bin/env python3',
  ]);
  rmSync(source, { recursive: true });
  const script = `#!/bin/sh
case $* in
'version --client') echo 'Client Version: ${version}' ;;
${ROUTER_QUERY}) [ -f "$2" ] && cat /run/openshift-stand-in/router ;;
*) exit 1 ;;
esac
`;
  writeFileSync(oc, script, { mode: 0o755 });
  return { installer, oc };
}
