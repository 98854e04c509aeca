import { messageOf } from '../../base/errors';
import type { SshConnection } from '../../clients/ssh/connection';
import { deployCommand } from '../../lab/access/remedies';
import { type Checks, failed, passed, type Verdict } from '../../lab/findings';
import { GROUPS } from '../../model/plan/names';
import { serviceHost } from '../../model/plan/partition';
import { HTTPS_PORT } from '../../model/plan/ports';
import type { InterfaceEndpoint, Plan } from '../../model/plan/types';
import { lookUp } from './look-up';

/** That the installer's host finds each of OpenShift's endpoints under AWS's own name. */
export function endpointChecks(plan: Plan, installer: SshConnection): Checks {
  const check = async ({ id, address }: InterfaceEndpoint): Promise<Verdict> => {
    const name = serviceHost(id, plan.region);
    const remedy = `${deployCommand(plan)} restores the endpoint and its private DNS`;
    const found = await lookUp(installer, name, 'ipv4');
    if (found !== address) return failed(`${name} resolves to ${found ?? 'nothing'}, not ${address}`, remedy);
    return installer.forward({ name, address, port: HTTPS_PORT }).then(
      (stream) => (stream.destroy(), passed(address)),
      (error: unknown) => failed(messageOf(error), remedy),
    );
  };
  const endpoints = Object.values(plan.endpoints).filter(({ group }) => group === GROUPS.openshift);
  return Object.fromEntries(endpoints.map((endpoint) => [`${endpoint.id} endpoint`, () => check(endpoint)]));
}
