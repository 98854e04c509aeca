import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../lib/base/errors';
import { packagePath } from '../../lib/base/package-files';
import { NODE_ADDRESS } from '../addresses';
import { issueCertificate } from '../daemon/certificates';
import { readFromCluster, startScheduler } from '../daemon/cluster';
import { addNamespace, namespacePath, ROUTER_SETTINGS, runIn } from '../daemon/namespaces';
import { Service } from '../daemon/service';
import { run, START_MS, waitFor } from '../run';
import { SYSTEM_PATH } from '../setup/host';
import { logPath, type NodeSettings, type ServiceStatus, statePath } from '../state';
import { importImages } from './import-images';
import { enforcePolicies } from './policies';
import {
  CNI_DIR,
  CONTAINERD_SOCKET,
  containerdConfig,
  kubeletConfig,
  NODE_DIR,
  POD_NETWORK,
} from './settings';

/** Of the node, and of its network namespace. */
const NAME = 'node';

function writeSettings(name: string, content: string): string {
  writeFileSync(join(NODE_DIR, name), content);
  return join(NODE_DIR, name);
}

/** The cluster's one node. It starts in the background, and `status` tells how far it is. */
export class ClusterNode {
  private readonly services: Service[] = [];
  private ready = false;
  private error?: string;

  constructor(
    private readonly tools: string,
    private readonly settings: NodeSettings,
  ) {
    this.start().then(
      () => (this.ready = true),
      (error: unknown) => (this.error = `The cluster's node did not start: ${messageOf(error)}`),
    );
  }

  status(): ServiceStatus[] {
    const { ready, error } = this;
    return [
      ...this.services.map((service) => service.status()),
      { name: NAME, endpoint: NODE_ADDRESS, running: true, ready, error },
    ];
  }

  private async start(): Promise<void> {
    mkdirSync(NODE_DIR);
    // Shared, so that containerd sees the volumes that the kubelet mounts, and the layers mounted from here.
    await run('mount', ['--make-shared', '-t', 'tmpfs', '-o', 'mode=755', 'tmpfs', NODE_DIR]);
    await addNamespace(NAME, NODE_ADDRESS, NAME, 'eth0');
    await runIn(NAME, ['sysctl', ...ROUTER_SETTINGS]);
    await enforcePolicies(NAME);
    this.services.push(await startScheduler(this.tools));
    await this.startContainerd();
    await this.startKubelet();
    await waitFor(`the node to take pods (see ${logPath('kubelet')})`, START_MS, () => this.takesPods());
  }

  private async startContainerd(): Promise<void> {
    const { runtime, jobImage } = this.settings;
    mkdirSync(CNI_DIR);
    writeFileSync(join(CNI_DIR, 'pods.conflist'), JSON.stringify(POD_NETWORK));
    const config = writeSettings('containerd.toml', containerdConfig(runtime));
    const path = [join(runtime, 'usr/bin'), join(runtime, 'usr/sbin'), SYSTEM_PATH].join(':');
    this.serve('containerd', CONTAINERD_SOCKET, ['env', `PATH=${path}`, 'containerd', `--config=${config}`]);
    await waitFor(`containerd (see ${logPath('containerd')})`, START_MS, () => existsSync(CONTAINERD_SOCKET));
    await importImages(join(runtime, 'usr/bin/ctr'), jobImage);
  }

  private async startKubelet(): Promise<void> {
    const tls = await issueCertificate('kubelet', [NODE_ADDRESS]);
    this.serve('kubelet', `https://${NODE_ADDRESS}:10250`, [
      join(this.tools, 'bin/kubelet'),
      `--config=${writeSettings('kubelet.json', JSON.stringify(kubeletConfig(tls)))}`,
      `--kubeconfig=${statePath('kubeconfig')}`,
      `--root-dir=${NODE_DIR}/kubelet`,
      `--hostname-override=${NAME}`,
      `--node-ip=${NODE_ADDRESS}`,
    ]);
  }

  private serve(name: string, endpoint: string, command: readonly string[]): void {
    const confined = [
      'sh',
      packagePath('sandbox/node/confine.sh'),
      join(NODE_DIR, 'scratch', name),
      ...command,
    ];
    const args = [`--net=${namespacePath(NAME)}`, 'unshare', '--mount', '--propagation=unchanged'];
    this.services.push(new Service(name, endpoint, 'nsenter', [...args, ...confined]));
  }

  /** A node is tainted until it is ready. */
  private async takesPods(): Promise<boolean> {
    const reply = await readFromCluster<{ items: { spec: { taints?: object[] } }[] }>('/api/v1/nodes');
    return reply.items.some(({ spec }) => !spec.taints?.length);
  }
}
