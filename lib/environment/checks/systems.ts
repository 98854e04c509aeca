import { uniq } from 'es-toolkit';
import { systemOf } from '../../hosts/systems';
import { factsOf, OS_NAMES } from '../../model/settings/systems';
import type { Problem } from '../problems';
import type { UnderCheck } from './types';

const WITH_PACKAGES = OS_NAMES.map((os) => factsOf({ os })).filter((facts) => facts.takesPackages);

/** Checks that the settings of the nodes that the lab builds suit their operating systems. */
export function* checkSystems({ file }: UnderCheck): Iterable<Problem> {
  for (const [tenant, { nodes, user }] of Object.entries(file.tenants)) {
    const built = Object.entries(nodes).filter(([, node]) => !node.address);
    for (const [name, node] of built) {
      const at = ['tenants', tenant, 'nodes', name];
      for (const fault of systemOf(node).nodeFaults(node)) yield { ...fault, path: [...at, ...fault.path] };
      if (node.packages.length === 0 || factsOf(node).takesPackages) continue;
      yield {
        path: [...at, 'packages'],
        message: `hoplab installs packages on ${WITH_PACKAGES.map(({ label }) => label).join(' and ')} only.`,
        mend: 'Remove the key, and install them with Puppet or a playbook.',
      };
    }
    for (const system of uniq(built.map(([, node]) => systemOf(node)))) {
      const fault = system.userFault(user);
      if (fault) yield { ...fault, path: ['tenants', tenant, 'user'] };
    }
  }
}
