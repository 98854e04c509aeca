// Stands in for puppet.bat.
const fs = require('node:fs');

const { MACHINE, ProgramData } = process.env;
const args = process.argv.slice(2);
fs.appendFileSync(`${MACHINE}/calls`, `${JSON.stringify(['puppet', ...args])}\n`);
const confdir = `${ProgramData}/PuppetLabs/puppet/etc`;
const certname = /certname = (.*)/.exec(fs.readFileSync(`${confdir}/puppet.conf`, 'utf8'))[1];

if (args[1] === 'submit_request') {
  fs.mkdirSync(`${confdir}/ssl/certificate_requests`, { recursive: true });
  fs.writeFileSync(`${confdir}/ssl/certificate_requests/${certname}.pem`, `request\nof ${certname}\n`);
} else if (args[0] === 'agent') {
  fs.writeFileSync(
    `${MACHINE}/puppet-run.json`,
    JSON.stringify({ user: process.env.USERNAME, proxy: process.env.https_proxy }),
  );
  // Each line of this file is what one run does: `reboot` asks for a restart, and `crash` is cut off by one.
  const [plan, ...later] = fs.existsSync(`${MACHINE}/runs`)
    ? fs.readFileSync(`${MACHINE}/runs`, 'utf8').split('\n')
    : [];
  if (plan) {
    fs.writeFileSync(`${MACHINE}/runs`, later.join('\n'));
    fs.writeSync(1, `Notice: ${plan}\n`);
    if (plan === 'reboot') fs.writeFileSync(`${MACHINE}/restart-asked`, '');
    if (plan === 'crash') {
      const deadline = Date.now() + 50_000;
      while (!fs.existsSync(`${MACHINE}/seen`) && Date.now() < deadline) continue;
      fs.writeFileSync(`${MACHINE}/booted`, '');
      process.kill(process.ppid, 'SIGKILL');
    }
    process.exit(2);
  }
  console.log(`Notice: café ${'x'.repeat(300)}`);
  // It goes on only once the test has seen that line, which output that is held back never allows.
  const deadline = Date.now() + 50_000;
  while (!fs.existsSync(`${MACHINE}/seen`)) if (Date.now() > deadline) process.exit(1);
  console.error('Error: a resource failed');
  process.exitCode = 6;
} else throw new Error(`unknown command ${args.join(' ')}`);
