import { HoplabError } from '../../../../lib/base/errors';
import { runScript } from '../../../../lib/hosts/shell/script';
import { explainingDenials } from '../../../../lib/operations/configure/denials';
import { squidCommands } from '../../../../lib/operations/configure/proxy';
import { bootGuestWithApt } from '../../../support/guest';
import { labOf } from '../../../support/plans';
import { logLineOf } from '../../../support/squid';

const lab = labOf();
const { plan } = lab.manifest;
const [hop1, hop2, hop3] = [1, 2, 3].map((n) => plan.hosts[`org1/hop${n}`]);
const PROXY = plan.hosts.proxy.address;
const SITE = '192.0.2.1';
let guest;

const script = (...commands) => runScript(guest, 'run', commands);
const ask = (host, url, seconds = 20) =>
  `curl -so /dev/null -m ${seconds} --interface ${host.address} -x ${PROXY}:3128 ${url} || true`;
const signal = (name) => `systemctl kill --signal ${name} squid`;
const failureAfter = (host, work) =>
  explainingDenials({ connect: async () => guest }, lab, host, async () => {
    await work();
    throw new HoplabError('no packages');
  }).catch(({ message }) => message);

beforeAll(async () => {
  guest = await bootGuestWithApt();
  await script(
    ...[PROXY, SITE, hop1.address, hop2.address, hop3.address].map(
      (each) => `ip address add ${each}/32 dev lo`,
    ),
    `echo ${SITE} example.com >>/etc/hosts`,
    'echo nameserver 127.0.0.1 >/etc/resolv.conf',
    ...squidCommands(lab, []),
  );
}, 120_000);

afterAll(() => guest?.stop());

test("a failure names what was denied to its host, and no permitted site or other host's denial", async () => {
  const message = await failureAfter(hop1, async () => {
    await script(ask(hop1, 'http://example.com'), ask(hop2, 'http://other.example.net'));
    await script(ask(hop1, 'http://plain.example.net/a.deb'), ask(hop1, 'https://tls.example.net'));
    await logLineOf(guest, 'tls.example.net');
  });
  expect(message).toBe(
    'no packages\n  squid denied: plain.example.net, tls.example.net\n  Remedy: add those to tenants.org1.allow and deploy again',
  );
});

test('a denial counts although the client hung up before the end of the answer', async () => {
  let line;
  const message = await failureAfter(hop3, async () => {
    // Squid is held until the client has gone.
    await script(signal('STOP'), ask(hop3, 'https://left.example.net', 1), signal('CONT'));
    line = await logLineOf(guest, 'left.example.net');
  });
  expect(line).toContain(' TCP_DENIED_ABORTED/403 ');
  expect(message).toContain('squid denied: left.example.net\n');
});
