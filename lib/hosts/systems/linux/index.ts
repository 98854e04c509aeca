import { runScript } from '../../shell/script';
import type { System } from '../types';
import { bootFailure } from './boot-status';
import { runAgent, setUpAgent, startAgentService, submitRequest } from './puppet-agent';
import { writeFailure } from './space';
import { CERTIFICATE_PATH, deliverCertificate, setUpTentacle, tentacleFailure } from './tentacle';

export const linux: System = {
  bootFailure,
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
