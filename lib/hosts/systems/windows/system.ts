import type { System, TentacleIdentity } from '../types';
import { runWindowsAgent } from './first-run';
import { proxyParts, proxySecrets } from './proxy';
import { ask, run } from './run';

/** PowerShell starts slowly on a host that is still booting. */
const START_MS = 120_000;

export const windows: System = {
  async bootFailure(node, waitMs) {
    const { failure } = await ask<{ failure?: string }>(node, {
      task: 'read the result of its first boot',
      scripts: ['boot-status'],
      data: { seconds: Math.ceil(waitMs / 1000) },
      timeoutMs: waitMs + START_MS,
    });
    return failure;
  },

  async writeFailure(node) {
    const job = { task: 'write a file', scripts: ['space'], timeoutMs: START_MS };
    return (await ask<{ failure?: string }>(node, job)).failure;
  },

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

  async tentacleFailure(node) {
    const job = { task: 'check its Tentacle', scripts: ['tentacle-status'], timeoutMs: START_MS };
    return (await ask<{ failure?: string }>(node, job)).failure;
  },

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
