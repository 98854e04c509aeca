/** The sandbox's quay.io behind a login, for a guest's loopback. Arguments: key, certificate, login. */
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { withRegistry } from '../../../../sandbox/setup/sample-registry';

const [key, cert, login] = process.argv.slice(2);
const serve = withRegistry((_, response) => response.end('page'));

createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, response) => {
  if (request.headers.authorization === `Basic ${login}`) serve(request, response);
  else response.writeHead(401, { 'www-authenticate': 'Basic realm="quay"' }).end();
}).listen(443, '127.0.0.1', () => console.log('listening'));
