import { isExisting } from '../../../model/plan/hosts';
import { call, runScript } from '../../shell/script';
import type { System } from '../types';
import { bootFailureBy, cloudInitScript } from './boot-status';
import { hostConfig } from './cloud-config';
import { linuxDisks } from './disks';
import { packageServersOf } from './packages';
import { runAgent, setUpAgent, startAgentService, submitRequest } from './puppet-agent';
import { setUpLinux } from './set-up';
import { writeFailure } from './space';
import { CERTIFICATE_PATH, deliverCertificate, setUpTentacle, tentacleFailure } from './tentacle';

export const linux: System = {
  nodeFaults: () => [],
  userFault: () => undefined,
  userData: (host) => ({ cloudConfig: hostConfig(host) }),
  setUp: setUpLinux,
  packages: {
    servers: packageServersOf,
    install: (node, names) => runScript(node, 'install its packages', [call('install_packages', ...names)]),
  },
  disks: linuxDisks,
  groupVariables: () => ({}),
  hostVariables: (_plan, _tenant, node) => ({
    ansible_host: node.fqdn,
    ansible_port: isExisting(node) ? node.port : node.sshPort,
  }),
  portObstacles: 'ignore sshd_config.d, or its SELinux or firewalld may bar that port',
  hasGetent: true,
  pullsImages: true,
  bootFailure: bootFailureBy(cloudInitScript),
  writeFailure,
  adminProbe: 'sudo -n true',
  language: 'bash',
  runScript: (node, task, script) => runScript(node, task, [script]),
  certificatePath: CERTIFICATE_PATH,
  deliverCertificate,
  setUpTentacle,
  tentacleFailure,
  tentacleStart: 'sudo systemctl restart Tentacle',
  setUpAgent,
  submitRequest,
  runAgent,
  startAgentService,
};
