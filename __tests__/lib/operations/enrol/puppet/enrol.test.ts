import { fingerprintOf } from '../../../../../lib/clients/puppet/ca';
import { obtainCertificate } from '../../../../../lib/operations/enrol/puppet/enrol';

// The real CA is in the end-to-end tests. These are the cases that it cannot easily be made to show.

const pem = (content) =>
  `-----BEGIN CERTIFICATE REQUEST-----\n${btoa(content)}\n-----END CERTIFICATE REQUEST-----`;
const record = (state, content) => ({ state, fingerprint: fingerprintOf(pem(content)) });

/** Runs against a CA that holds `before`, and `after` once the node has submitted. Returns what was done. */
async function actions({ before, after = record('requested', 'new'), held = {}, marked = true }) {
  const done = [];
  const ca = {
    find: async () => (done.includes('submit') ? after : before),
    isMarked: async () => marked,
    remove: async () => done.push('remove'),
    sign: async () => done.push('sign'),
  };
  const system = { submitRequest: async () => done.push('submit') && pem('new') };
  await obtainCertificate(
    { host: { id: 'a/web1', fqdn: 'web1' }, system, log: () => {} },
    ca,
    held,
    true,
  ).catch((error) => done.push(error.message));
  return done;
}

test.each([
  ['a free name', {}, ['submit', 'sign']],
  ["the node's own certificate", { before: record('signed', 'own'), held: { certificate: pem('own') } }, []],
  ["the node's own request", { before: record('requested', 'own'), held: { request: pem('own') } }, ['sign']],
  [
    "the node's revoked certificate",
    { before: record('revoked', 'own'), held: { certificate: pem('own') } },
    ['remove', 'submit', 'sign'],
  ],
  ["an earlier host's certificate", { before: record('signed', 'old') }, ['remove', 'submit', 'sign']],
  [
    "another lab's certificate",
    { before: record('signed', 'old'), marked: false },
    [expect.stringContaining("not this lab's")],
  ],
  [
    'a request that another host slipped in',
    { after: record('requested', 'forged') },
    ['submit', expect.stringContaining('was not signed')],
  ],
  ['a CA that signs by itself', { after: record('signed', 'new') }, ['submit']],
])('%s', async (_what, situation, expected) => {
  expect(await actions(situation)).toEqual(expected);
});
