import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { HoplabError, reportError } from '../../lib/errors';
import { AWS_ENDPOINT, INTERNET, MIRROR_HOST, OCTOPUS_MIRROR_HOST } from '../addresses';
import { ClusterNode } from '../node/node';
import { type DaemonSettings, type DaemonStatus, statePath } from '../state';
import { startAwxStandIn } from './awx';
import { createAuthority } from './certificates';
import { startCluster } from './cluster';
import { startNameServer } from './name-server';
import { addNamespace, buildInternet, OPERATOR_NAMESPACE } from './namespaces';
import { startOctopusStandIn } from './octopus';
import { startPuppet } from './puppet';
import { Reconciler } from './reconciler';
import { Service } from './service';
import { startWebSites } from './web-sites';

async function buildOperator(address: string): Promise<void> {
  await addNamespace(OPERATOR_NAMESPACE, address, 'operator', 'eth0');
  writeFileSync(statePath('resolv.conf'), `nameserver ${INTERNET.dns}\n`);
  // Otherwise names could be looked up by the machine's systemd-resolved, outside the sandbox.
  const others = readFileSync('/etc/nsswitch.conf', 'utf8').replace(/^hosts:.*$/m, '');
  writeFileSync(statePath('nsswitch.conf'), `${others}\nhosts: files dns\n`);
}

async function startAws(tools: string, reconciler: Reconciler): Promise<Service[]> {
  const { hostname, port } = new URL(AWS_ENDPOINT);
  const args = [join(__dirname, '../aws/moto-launcher.py'), hostname, port];
  const moto = await new Service('aws', AWS_ENDPOINT, join(tools, 'bin/python'), args).ready(
    '/sandbox/changes',
  );
  // The first reading also makes moto load its services.
  await reconciler.sync();
  if (reconciler.error) throw new HoplabError(`Cannot read the AWS API: ${reconciler.error}`);
  return [moto];
}

async function main(settings: DaemonSettings): Promise<void> {
  process.umask(0o022);
  const reconciler = new Reconciler(settings);
  await Promise.all([buildInternet(), createAuthority()]);
  const [aws, cluster, octopus, awx] = await Promise.all([
    startAws(settings.tools, reconciler),
    startCluster(settings.tools),
    startOctopusStandIn(),
    startAwxStandIn(),
    buildOperator(settings.operator),
    startNameServer((source) => reconciler.zonesFor(source)),
    startWebSites({ [MIRROR_HOST]: settings.repository, [OCTOPUS_MIRROR_HOST]: settings.octopusRepository }),
  ]);
  // Last, so that their start does not slow down what `up` waits for.
  const node = settings.node && new ClusterNode(settings.tools, settings.node);
  const puppet = settings.puppet ? await startPuppet(settings.puppet) : [];

  const status = (): DaemonStatus => ({
    operator: settings.operator,
    services: [
      ...[...aws, ...cluster, ...puppet].map((service) => service.status()),
      ...(node?.status() ?? []),
      octopus,
      awx,
    ],
    instances: reconciler.instances(),
    error: reconciler.error,
  });
  // The socket's appearing tells `up` that all is ready.
  const control = createServer((request, response) => {
    const work = request.url === '/sync' ? reconciler.sync() : Promise.resolve();
    void work.then(() => response.end(JSON.stringify(status())));
  });
  await once(control.listen(statePath('control.sock')), 'listening');
  await reconciler.poll();
}

main(JSON.parse(process.argv[2] ?? '') as DaemonSettings).catch((error: unknown) =>
  process.exit(reportError(error)),
);
