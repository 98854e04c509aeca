import { execFileSync } from 'node:child_process';
import { OctopusSpace } from '../../../../lib/clients/octopus/space';
import { PuppetCa } from '../../../../lib/clients/puppet/ca';
import { runChecks } from '../../../../lib/lab/findings';
import { SERVER_NAMES } from '../../../../lib/model/enrolment';
import { PROXY_PORT, SERVICE_PROXY_PORTS } from '../../../../lib/model/plan/ports';
import { EnrolmentChecks } from '../../../../lib/operations/verify/server-checks';
import { labOf, SERVERS } from '../../../support/plans';

test('no two servers share a port of squid', () => {
  expect(new Set([PROXY_PORT, ...Object.values(SERVICE_PROXY_PORTS)]).size).toBe(SERVER_NAMES.length + 1);
});

test('the tables that hooks use do not load zod', () => {
  const script = `require('./lib/operations/enrol/deregister'); Object.keys(require.cache).join('\\n')`;
  const loaded = execFileSync(process.execPath, ['-r', 'tsx/cjs', '-p', script], { encoding: 'utf8' });
  expect(loaded).toContain('lib/model/enrolment/octopus.ts');
  expect(loaded).not.toContain('/node_modules/zod/');
});

describe('verify', () => {
  const PEM = '-----BEGIN X-----';
  const octopus = { ...SERVERS.octopus, installedBy: 'puppet', waitForHealth: true };
  const lab = labOf({ puppet: SERVERS.puppet, octopus, tenants: { a: { slot: 1, nodes: { web: {} } } } });
  const { plan } = lab.manifest;

  /** squid is down, so no check needs the node. */
  async function verdicts() {
    const credentials = { PUPPET_CA: PEM, PUPPET_CERT: PEM, PUPPET_KEY: PEM, OCTOPUS_API_KEY: 'API-TEST' };
    jest.replaceProperty(process, 'env', { ...process.env, ...credentials });
    const checks = new EnrolmentChecks(lab, undefined, async () => 'proxy failed', []);
    const onNode = await runChecks(plan, 'a/web', checks.of(plan.hosts['a/web'], undefined));
    return [...(await checks.findings()), ...onNode].map(({ check, status, detail }) => [
      check,
      status,
      detail,
    ]);
  }

  test('a server that refuses fails once, and only its own checks of the node are skipped', async () => {
    jest.spyOn(PuppetCa.prototype, 'find').mockResolvedValue({ state: 'revoked' });
    const find = jest.spyOn(OctopusSpace, 'find').mockRejectedValue(new Error('refused'));
    expect(await verdicts()).toEqual([
      ['Puppet', 'passed', undefined],
      ['Octopus', 'failed', 'refused'],
      ['puppet server', 'skipped', 'proxy failed'],
      ['puppet certificate', 'failed', 'the certificate of web.a.dev.lab.internal is revoked, not signed'],
      ['octopus server', 'skipped', 'Octopus could not be asked'],
      ['octopus machine', 'skipped', 'Octopus could not be asked'],
    ]);
    expect(find).toHaveBeenCalledTimes(1);
  });

  test("each server is asked for the node's record", async () => {
    jest.spyOn(PuppetCa.prototype, 'find').mockResolvedValue({ state: 'signed' });
    const isMarked = jest.spyOn(PuppetCa.prototype, 'isMarked').mockResolvedValue(true);
    jest.spyOn(OctopusSpace, 'find').mockResolvedValue({ findByName: async () => [] });
    expect(await verdicts()).toEqual(
      expect.arrayContaining([
        ['puppet certificate', 'passed', 'web.a.dev.lab.internal'],
        ['octopus machine', 'failed', 'Octopus has no machine named web.a.dev.lab.internal'],
      ]),
    );
    expect(isMarked.mock.lastCall[2]).toEqual([lab.manifest.instances['a/web'].id]);
  });
});
