/** Checks across the `cluster` and `awx` sections and the rest of the lab. */
import { EVERYWHERE, overlap } from '../../base/ip-ranges';
import { usesWinRm } from '../../model/settings/systems';
import type { Problem } from '../problems';
import { atEach } from './at-each';
import type { UnderCheck } from './types';

export function* checkCluster({ file, isIntact }: UnderCheck): Iterable<Problem> {
  const { cluster, awx, cidr, allowFrom, tenants } = file;
  if (!cluster) {
    if (awx && isIntact('cluster'))
      yield {
        path: ['awx'],
        message: "AWX runs a tenant's jobs in its namespace.",
        mend: 'Add "cluster: {}".',
      };
    return;
  }
  if (cluster.viaProxy && !cluster.api && isIntact('cluster', 'api')) {
    yield {
      path: ['cluster', 'viaProxy'],
      message: 'squid has to be told which host and port to permit.',
      mend: 'Add a line such as "api: https://api.cluster.example.com:6443".',
    };
  }
  if (cluster.viaProxy && allowFrom.includes(EVERYWHERE)) {
    yield {
      path: ['cluster', 'viaProxy'],
      message: `With allowFrom ${EVERYWHERE}, this would open the cluster's API to everyone.`,
      mend: 'Put your own addresses in allowFrom.',
    };
  }
  if (cluster.viaProxy && file.admitRunner && allowFrom.length === 0) {
    yield {
      path: ['cluster', 'viaProxy'],
      message: 'admitRunner admits SSH alone, and squid takes this call only from allowFrom.',
      mend: 'Put your addresses in allowFrom.',
    };
  }
  const egressFrom = isIntact('cidr') && isIntact('cluster', 'egressFrom') ? cluster.egressFrom : [];
  yield* atEach(['cluster', 'egressFrom'], egressFrom, (range) => overlap(range, cidr), {
    message: `This overlaps the lab's own range ${cidr}, so it would let tenants reach each other.`,
    mend: "Give the public addresses that the cluster's traffic leaves from.",
  });
  const hasWindows = Object.values(tenants).some(({ nodes }) => Object.values(nodes).some(usesWinRm));
  if (hasWindows && typeof cluster.tunnel.socks === 'string') {
    yield {
      path: ['cluster', 'tunnel', 'socks'],
      message: 'The lab has Windows nodes, and WinRM cannot use a proxy on a Unix socket.',
      mend: 'Write a port, such as 1234.',
    };
  }
}
