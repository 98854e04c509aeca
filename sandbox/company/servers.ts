import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import * as net from 'node:net';
import { BACKSTAGE } from '../addresses';
import { COMPANY_ZONE, companyName } from '../aws/company';
import { issueTls } from '../daemon/certificates';
import { startNameServer } from '../daemon/name-server';

const page: http.RequestListener = (_request, response) => {
  response.setHeader('content-type', 'text/plain');
  response.end(`${COMPANY_ZONE.name} in the hoplab sandbox\n`);
};

function greet(client: net.Socket): void {
  client
    .on('error', () => undefined)
    .resume()
    .end('SSH-2.0-hoplab_sandbox_stand_in\r\n');
}

/** The company's name server, and open ports that a lab should or should not reach. */
export async function startCompanyServers(): Promise<void> {
  await startNameServer(BACKSTAGE.dns, () => ({ zones: [COMPANY_ZONE], forwarded: [] }));
  const tls = await issueTls('intranet', [companyName('intranet'), companyName('puppet')]);
  await once(net.createServer(greet).listen(22, BACKSTAGE.intranet), 'listening');
  await once(http.createServer(page).listen(80, BACKSTAGE.intranet), 'listening');
  await once(https.createServer(tls, page).listen(443, BACKSTAGE.intranet), 'listening');
}
