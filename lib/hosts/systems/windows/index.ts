import type { SshConnection } from '../../../clients/ssh/connection';
import type { System, TentacleIdentity } from '../types';
import { nodeFaults, userFault } from './checks';
import { configureWindows, windowsSpec } from './configure';
import { windowsDisks } from './disks';
import { runWindowsAgent } from './first-run';
import { groupVariables, hostVariables } from './inventory';
import { proxyParts, proxySecrets } from './proxy';
import { ask, run } from './run';
import { windowsUserData } from './user-data';

/** PowerShell starts slowly on a host that is still booting. */
const START_MS = 120_000;

/** Runs a script that reports a failure or nothing. */
async function failureOf(
  node: SshConnection,
  task: string,
  script: string,
  waitMs = 0,
): Promise<string | undefined> {
  const job = {
    task,
    scripts: [script],
    data: { seconds: Math.ceil(waitMs / 1000) },
    timeoutMs: waitMs + START_MS,
  };
  return (await ask<{ failure?: string }>(node, job)).failure;
}

export const windows: System = {
  nodeFaults,
  userFault,
  userData: (host, keys) => ({ text: windowsUserData(host, keys) }),

  async setUp(node, { lab, host, awaitRestart }) {
    const { restarting } = await configureWindows(node, windowsSpec(lab, host, host.tenant ?? ''));
    if (restarting) await awaitRestart('to join its domain');
  },

  packages: undefined,
  disks: windowsDisks,
  groupVariables,
  hostVariables,
  portObstacles: undefined,
  hasGetent: false,
  pullsImages: false,
  bootFailure: (node, waitMs) => failureOf(node, 'read the result of its first boot', 'boot-status', waitMs),
  writeFailure: (node) => failureOf(node, 'write a file', 'space'),
  // Lists filter drivers. Unlike `net session`, it depends on no service.
  adminProbe: 'fltmc.exe',

  language: 'PowerShell',
  runScript: async (node, task, text) => (await run(node, { task, scripts: [], text })).stdout,

  certificatePath: 'C:\\ProgramData\\hoplab\\tentacle.pfx.b64',

  async deliverCertificate(node, pfxBase64) {
    await run(node, {
      task: 'store its certificate',
      scripts: ['deliver-certificate'],
      data: { pfxBase64 },
      secrets: [pfxBase64],
    });
  },

  setUpTentacle(node, { package: { msi, sha256 }, serverThumbprint, polling, proxyUrl }) {
    return ask<TentacleIdentity>(node, {
      task: 'set up its Tentacle',
      scripts: ['msi', 'service-proxy', 'tentacle'],
      data: { msi, sha256, serverThumbprint, polling, proxy: proxyParts(proxyUrl) },
      secrets: proxySecrets(proxyUrl),
    });
  },

  tentacleFailure: (node) => failureOf(node, 'check its Tentacle', 'tentacle-status'),
  tentacleStart: 'net start "OctopusDeploy Tentacle"',

  setUpAgent(node, { package: { msi, sha256, keepInstalled }, proxyUrl, ...agent }) {
    return ask(node, {
      task: "set up Puppet's agent",
      scripts: ['msi', 'puppet', 'puppet-set-up'],
      data: { ...agent, msi, sha256, keepInstalled, proxy: proxyParts(proxyUrl) },
      secrets: proxySecrets(proxyUrl),
    });
  },

  async submitRequest(node, certname) {
    const { request } = await ask<{ request: string }>(node, {
      task: 'submit its certificate request',
      scripts: ['puppet', 'puppet-request'],
      data: { certname },
    });
    return request;
  },

  runAgent: runWindowsAgent,

  async startAgentService(node) {
    await run(node, { task: "start Puppet's service", scripts: ['service-proxy', 'puppet-service'] });
  },
};
