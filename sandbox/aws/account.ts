/** `hoplab sandbox account`, on the operator's network. Its argument is JSON with the settings to change. */
import { reportError } from '../../lib/base/errors';
import { AWS_ENDPOINT } from '../addresses';

fetch(`${AWS_ENDPOINT}/sandbox/account`, {
  method: 'POST',
  body: process.argv[2],
  signal: AbortSignal.timeout(30_000),
})
  .then(async (answer) => console.log(JSON.stringify(await answer.json(), null, 2)))
  .catch((error: unknown) => process.exit(reportError(error)));
