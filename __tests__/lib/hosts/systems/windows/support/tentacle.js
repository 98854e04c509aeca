// Stands in for Tentacle.exe, with the options and the handling of trust that its source shows.
const fs = require('node:fs');
const { parseArgs } = require('node:util');

const { MACHINE, SystemDrive } = process.env;
const [command, ...args] = process.argv.slice(2);
fs.appendFileSync(`${MACHINE}/calls`, `${JSON.stringify(['tentacle', command, ...args])}\n`);

const text = { type: 'string' };
const flag = { type: 'boolean' };
const known = {
  'create-instance': { config: text },
  'import-certificate': { file: { ...text, short: 'f' } },
  'new-certificate': { 'if-blank': flag },
  configure: { app: text, trust: text, 'reset-trust': flag, noListen: text, port: text },
  'server-comms': { style: text, host: text, port: text },
  'polling-proxy': { proxyEnable: text, proxyHost: text, proxyPort: text },
  service: { install: flag, start: flag, restart: flag },
  'show-thumbprint': {},
};
if (!known[command]) throw new Error(`unknown command ${command}`);
const { values } = parseArgs({ args, options: { instance: text, console: flag, ...known[command] } });
if (values.instance !== 'Tentacle') throw new Error('unknown instance');

const stateFile = `${MACHINE}/tentacle.json`;
const state =
  command === 'create-instance' && !fs.existsSync(stateFile)
    ? { servers: [] }
    : JSON.parse(fs.readFileSync(stateFile, 'utf8'));

if (command === 'import-certificate') state.thumbprint = fs.readFileSync(values.file, 'utf8');
if (command === 'new-certificate') state.thumbprint ??= 'C'.repeat(40);
if (command === 'show-thumbprint') process.stdout.write(state.thumbprint);
if (values.install) fs.writeFileSync(`${MACHINE}/tentacle-service`, '');
if (values['reset-trust']) state.servers = [];
if (values.trust && !state.servers.some((server) => server.Thumbprint === values.trust && !server.Address)) {
  state.servers.push({ Thumbprint: values.trust, Address: null, SubscriptionId: null });
}
if (command === 'server-comms') {
  if (new Set(state.servers.map((server) => server.Thumbprint)).size !== 1)
    throw new Error('trust one server');
  const Address = `https://${values.host}:${values.port}`;
  if (!state.servers.some((server) => server.Address === Address)) {
    state.servers.push({ ...state.servers[0], Address, SubscriptionId: `poll://p${process.pid}/` });
  }
}

fs.writeFileSync(stateFile, JSON.stringify(state));
const servers = `<set key="Tentacle.Communication.TrustedOctopusServers">${JSON.stringify(state.servers)}</set>`;
fs.writeFileSync(
  `${SystemDrive}/Octopus/Tentacle/Tentacle.config`,
  `<octopus-settings>${state.servers.length > 0 ? servers : ''}</octopus-settings>`,
);
