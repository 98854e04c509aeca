import { messageOf } from '../base/errors';

/** With `--json`, a failure that comes before the report is printed as JSON too, so that stdout always parses. */
export async function withJsonFailure<T>(json: boolean | undefined, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (json) console.log(JSON.stringify({ ok: false, error: messageOf(error) }, null, 2));
    throw error;
  }
}
