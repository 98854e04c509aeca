import { parseEnvironment } from '../../../../lib/environment';
import { warningsFor } from '../../../../lib/environment/warnings';
import { directNodeNames } from '../../../../lib/hosts/systems/node-names';
import { buildPlan } from '../../../../lib/model/plan';

const labWith = (top, allow = []) =>
  parseEnvironment(
    'dev',
    JSON.stringify({
      ...{ region: 'us-east-1', allowFrom: '198.51.100.7', ...top },
      tenants: { shop: { slot: 1, allow, nodes: { app: {}, db: {} } } },
    }),
    'environments/dev.yaml',
  );
const direct = (lab) => directNodeNames(buildPlan(lab), 'shop');

test("no_proxy has a node's short name and its inventory name", () => {
  const lab = labWith({}, ['webapp.example.com']);
  expect([direct(lab), warningsFor(lab)]).toEqual([['app', 'db', 'app.shop', 'db.shop'], []]);
});

test.each([
  ['.vercel.app', labWith({}, ['.vercel.app'])],
  ['cash.app', labWith({ proxy: { allow: ['cash.app'] } })],
  [
    'corp.octopus.app',
    labWith({ octopus: { url: 'https://corp.octopus.app', environments: ['Lab'], roles: ['web'] } }),
  ],
])('the node app stays out of no_proxy where it would cut off %s', (site, lab) => {
  expect(direct(lab)).toEqual(['db', 'app.shop', 'db.shop']);
  expect(warningsFor(lab)).toEqual([expect.stringContaining(`app in no_proxy would cut off ${site}.`)]);
});
