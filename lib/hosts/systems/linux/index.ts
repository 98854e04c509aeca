import type { NodeSystem } from '../types';
import { bootFailure } from './boot-status';
import { runAgent, setUpAgent, startAgentService, submitRequest } from './puppet-agent';
import { writeFailure } from './space';
import { CERTIFICATE_PATH, deliverCertificate, setUpTentacle, tentacleFailure } from './tentacle';

export const linux: NodeSystem = {
  bootFailure,
  writeFailure,
  adminProbe: 'sudo -n true',
  certificatePath: CERTIFICATE_PATH,
  deliverCertificate,
  setUpTentacle,
  tentacleFailure,
  setUpAgent,
  submitRequest,
  runAgent,
  startAgentService,
};
