import { execFile } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { promisify } from 'node:util';
import { HoplabError, messageOf } from '../../../lib/base/errors';
import { keepSecretsOutOfLogs } from '../../../lib/base/log';
import { readPem, readSecret } from '../../../lib/base/sources';
import { OctopusSpace } from '../../../lib/clients/octopus/space';
import { runScript } from '../../../lib/hosts/shell/script';
import { routeTo } from '../../../lib/lab/access/routes';
import { serveHttps } from '../../support/https';
import { labOf } from '../../support/plans';
import { HOPLAB } from '../lab/access/support';

const API_KEY = 'API-Q7W2E9R4T6Y1U8I3O5P0ZXCVB';
const PASSWORD = 'k9/Tr "ö"&<x+4 Zq=7';
const base64 = (text) => Buffer.from(text).toString('base64');
const shown = (text) => new HoplabError(text).message;
const newKey = () => generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
let local, page;

beforeAll(async () => {
  local = await serveHttps(({ headers }, response) =>
    response.writeHead(400).end(page(headers['x-octopus-apikey'])),
  );
  Object.assign(process.env, { OCTOPUS_API_KEY: API_KEY, OCTOPUS_CA: local.ca, TEST_PASSWORD: PASSWORD });
});
afterAll(() => local.server.close());

test.each([
  ['whole', (key) => `<p>Bad key ${key}</p>`, '<p>Bad key ***</p>'],
  ['cut by the server', (key) => `Bad key ${key.slice(0, 12)}...`, 'Bad key ***...'],
  ['where hoplab cuts the page', (key) => `${'x'.repeat(293)} ${key}`, 'x ***'],
])('an error page that quotes the API key %s is shown without it', async (_how, quote, ending) => {
  page = quote;
  const access = {
    url: `https://127.0.0.1:${local.port}`,
    apiKey: { variable: 'OCTOPUS_API_KEY' },
    ca: { variable: 'OCTOPUS_CA' },
  };
  const message = await OctopusSpace.open(access).catch(messageOf);
  expect(message.slice(-ending.length)).toBe(ending);
});

test('the command line shows neither the API key nor the password of a web proxy', async () => {
  page = (key) => `${key} by way of Basic ${base64('me:pr0xy/Secret99')}`;
  const url = `https://127.0.0.1:${local.port}`;
  const words = ['deregister', 'octopus', '--url', url, '--name', 'web1', '--thumbprint', 'AB'.repeat(20)];
  const env = { ...process.env, http_proxy: 'http://me:pr0xy%2FSecret99@127.0.0.1:1', no_proxy: '*' };
  const { stderr } = await promisify(execFile)(process.execPath, [HOPLAB, ...words], { env }).catch(
    (error) => error,
  );
  expect(stderr).toMatch(/400 \*\*\* by way of Basic bWU6\*\*\*\n$/);
});

test.each([
  ['as it is', PASSWORD],
  ['in a URL', encodeURIComponent(PASSWORD)],
  [
    'in a URL with lower-case escapes',
    encodeURIComponent(PASSWORD).replace(/%../g, (each) => each.toLowerCase()),
  ],
  ['in a form', new URLSearchParams({ a: PASSWORD }).toString().slice(2)],
  ['in JSON', JSON.stringify(PASSWORD).slice(1, -1)],
  ['in HTML', 'k9/Tr &quot;ö&quot;&amp;&lt;x+4 Zq=7'],
  ['without its start', PASSWORD.slice(6)],
])('a password %s is hidden', (_how, spelling) => {
  readSecret({ variable: 'TEST_PASSWORD' }, 'It');
  expect(shown(`before (${spelling}) after`)).toBe('before (***) after');
});

test.each(['a', 'ab', 'abc'])('a password in the Basic header of the user %s is hidden', (user) => {
  readSecret({ variable: 'TEST_PASSWORD' }, 'It');
  expect(shown(base64(`${user}:${PASSWORD}`))).toMatch(/^\w{1,6}\*\*\*\w?=*$/);
});

test("a password that is short, or holds a word, leaves the message's own words alone", () => {
  Object.assign(process.env, { SHORT: 'mi', WORDY: 'Password123!' });
  for (const variable of ['SHORT', 'WORDY']) readSecret({ variable }, 'It');
  expect(shown('The password is missing: "mi", "Password123!"')).toBe(
    'The password is missing: "***", "***"',
  );
});

test('a private key is hidden, and a certificate is not', () => {
  process.env.TEST_PEM = newKey();
  const [, line] = readPem({ variable: 'TEST_PEM' }, 'It').split('\n');
  const certificate = readPem({ variable: 'OCTOPUS_CA' }, 'It');
  expect([shown(`near ${line}`), shown(certificate)]).toEqual(['near ***', certificate]);
});

test("a remote command's output shows no secret of the lab, in an error or in the log", async () => {
  const lab = labOf();
  Object.assign(lab.secrets, { proxyPasswords: { org1: 'Zx81Kq0PwLm3Vb7N' }, registryKey: newKey() });
  routeTo(lab, 'org1/web1', 'operator');
  const stderr = `E: http://org1:Zx81Kq0PwLm3Vb7N@proxy ${lab.secrets.registryKey.split('\n')[1]}`;
  const host = { target: { name: 'org1/web1' }, exec: async () => ({ code: 1, stdout: '', stderr }) };
  await expect(runScript(host, 'install', [])).rejects.toThrow('E: http://org1:***@proxy ***');

  const print = jest.spyOn(console, 'error').mockImplementation(() => {});
  keepSecretsOutOfLogs();
  console.error(stderr);
  expect(print).toHaveBeenCalledWith('E: http://org1:***@proxy ***');
  print.mockRestore();
});
