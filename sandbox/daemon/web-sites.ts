import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import * as http from 'node:http';
import * as https from 'node:https';
import { join, normalize } from 'node:path';
import { addressesOf, CHECKIP_HOSTS, SITES } from '../addresses';
import { withRegistry } from '../setup/sample-registry';
import { issueTls } from './certificates';

// Node would hang up after five seconds on a busy guest that is still reading pipelined answers.
const PATIENT = { keepAliveTimeout: 600_000 };

function page(site: string): http.RequestListener {
  const words = CHECKIP_HOSTS.some((host) => host === site) ? '' : `${site} in the hoplab sandbox, asked by `;
  return (request, response) => {
    response.setHeader('content-type', 'text/plain');
    response.end(`${words}${request.socket.remoteAddress}\n`);
  };
}

function files(root: string): http.RequestListener {
  const read = async (url = '/'): Promise<Buffer> =>
    readFile(join(root, normalize(`/${decodeURIComponent(url)}`)));
  return (request, response) => {
    read(request.url).then(
      (content) => response.end(content),
      () => response.writeHead(404, { 'content-length': 0 }).end(),
    );
  };
}

/** A site with an entry in `folders` serves that folder. */
export async function startWebSites(folders: Readonly<Record<string, string>>): Promise<void> {
  const tls = await issueTls('sites', Object.keys(SITES));
  for (const site of Object.keys(SITES)) {
    const folder = folders[site];
    const content = folder ? files(folder) : page(site);
    const listener = site === 'quay.io' ? withRegistry(content) : content;
    for (const address of addressesOf(site)) {
      await once(http.createServer(PATIENT, listener).listen(80, address), 'listening');
      await once(https.createServer({ ...tls, ...PATIENT }, listener).listen(443, address), 'listening');
    }
  }
}
