import { SSH_PORT } from '../../model/plan/ports';
import { selectNodes } from '../../model/settings/selection';
import type { Problem } from '../problems';
import type { UnderCheck } from './types';

export function* checkRules({ environment }: UnderCheck): Iterable<Problem> {
  for (const [name, { rules, nodes }] of Object.entries(environment.tenants)) {
    for (const [index, { to, ports, protocol }] of rules.entries()) {
      for (const [position, range] of protocol === 'tcp' ? ports.entries() : []) {
        const [first = 0, last = first] = range.split('-').map(Number);
        const node = selectNodes(nodes, to).find((each) => {
          const port = nodes[each]?.sshPort ?? SSH_PORT;
          return first <= port && port <= last;
        });
        if (node === undefined) continue;
        yield {
          path: ['tenants', name, 'rules', index, 'ports', position],
          message: `This takes in the SSH port of ${node}, and SSH may come only through the chain.`,
          mend: 'Leave that port out.',
        };
      }
    }
  }
}
