import { AWS_ENDPOINT } from '../addresses';

/** `hoplab sandbox account`, on the operator's network. */
export async function main(changes: object): Promise<void> {
  const answer = await fetch(`${AWS_ENDPOINT}/sandbox/account`, {
    method: 'POST',
    body: JSON.stringify(changes),
    signal: AbortSignal.timeout(30_000),
  });
  console.log(JSON.stringify(await answer.json(), null, 2));
}
