import { get } from 'node:https';
import { isIP } from 'node:net';
import { text } from 'node:stream/consumers';
import pRetry from 'p-retry';
import { HoplabError, InputError, messageOf } from '../../base/errors';

const ADDRESS_VARIABLE = 'HOPLAB_RUNNER_ADDRESS';

const SERVICES = { 4: 'checkip.amazonaws.com', 6: 'checkip.global.api.aws' };
const TIMEOUT_MS = 10_000;

/** This machine's public address as a range, as AWS sees it. It is asked past any web proxy, since SSH uses none. */
export async function runnerRange(family: 4 | 6): Promise<string> {
  const given = process.env[ADDRESS_VARIABLE]?.trim();
  if (given && isIP(given) !== family)
    throw new InputError(`${ADDRESS_VARIABLE} must be one IPv${family} address, not "${given}".`);
  const address =
    given ||
    (await pRetry(() => ask(family), { retries: 2 }).catch((error: unknown) => {
      throw new HoplabError(
        `Cannot learn this machine's address from ${SERVICES[family]}: ${messageOf(error)}\nSet ${ADDRESS_VARIABLE} to it.`,
      );
    }));
  return family === 4 ? `${address}/32` : `${new URL(`http://[${address}]`).hostname.slice(1, -1)}/128`;
}

async function ask(family: 4 | 6): Promise<string> {
  const answer = await new Promise<string>((resolve, reject) => {
    const options = { host: SERVICES[family], family, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) };
    get(options, (response) => resolve(text(response))).on('error', reject);
  });
  if (isIP(answer.trim()) !== family) throw new Error(`its answer is no IPv${family} address`);
  return answer.trim();
}
