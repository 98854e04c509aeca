import { ACCESS_LOG } from '../../lib/hosts/squid/config';
import { waitFor } from '../../sandbox/run';

/** The first line about `site` in a guest's access log. Squid writes it after it has answered. */
export const logLineOf = (guest, site) =>
  waitFor(`${site} in the log`, 20_000, async () =>
    (await guest.exec(`cat ${ACCESS_LOG}`)).stdout.split('\n').find((line) => line.includes(site)),
  );
