import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { signIn } from '../../../../lib/clients/aws/identity';

const role = 'arn:aws:iam::123456789012:role/lab';
const RESULTS = {
  AssumeRole: `<Credentials><AccessKeyId>ofRole</AccessKeyId><SecretAccessKey>secret</SecretAccessKey>
    <SessionToken>token</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration></Credentials>`,
  GetCallerIdentity: '<Account>123456789012</Account>',
};
const DENIAL =
  '<ErrorResponse><Error><Code>AccessDenied</Code><Message>no trust</Message></Error></ErrorResponse>';
const calls = [];

const sts = createServer(async (request, response) => {
  const { Action, RoleArn = role } = Object.fromEntries(new URLSearchParams(await text(request)));
  calls.push(`${Action} as ${/Credential=(\w+)/.exec(request.headers.authorization)[1]}`);
  if (RoleArn !== role) response.writeHead(403).end(DENIAL);
  else
    response.end(
      `<${Action}Response><${Action}Result>${RESULTS[Action]}</${Action}Result></${Action}Response>`,
    );
});

beforeAll(async () => {
  await once(sts.listen(0, '127.0.0.1'), 'listening');
  jest.replaceProperty(process, 'env', {
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: `http://127.0.0.1:${sts.address().port}`,
    AWS_ACCESS_KEY_ID: 'ofUser',
    AWS_SECRET_ACCESS_KEY: 'secret',
  });
});
afterAll(() => sts.close().closeAllConnections());

test("calls are signed with the role's credentials, which the user's own fetch", async () => {
  await signIn({ lab: 'dev', region: 'us-east-1', role });
  expect(calls).toEqual(['AssumeRole as ofUser', 'GetCallerIdentity as ofRole']);
});

test('a role that cannot be assumed is named', async () => {
  await expect(signIn({ lab: 'dev', region: 'us-east-1', role: `${role}2` })).rejects.toThrow(
    `Cannot assume ${role}2: no trust`,
  );
});
