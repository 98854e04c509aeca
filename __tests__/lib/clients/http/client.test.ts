import { connect } from 'node:net';
import { ApiClient } from '../../../../lib/clients/http/client';
import { serveHttps } from '../../../support/https';

test('a call through a tunnel names the host as a direct call does', async () => {
  const { port, ca, server } = await serveHttps((request, response) => response.end(request.headers.host));
  const dial = async () => connect(port, '127.0.0.1');
  const api = new ApiClient({ name: 'it', url: 'https://localhost', tls: { ca }, dial, ifRefused: '' });
  const { body } = await api.call('GET', '/').finally(() => server.close());
  expect(body).toBe('localhost');
});
