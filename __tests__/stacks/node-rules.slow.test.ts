/* Real Terraform edits the rules of a standing lab, against an API that refuses to delete a group in use. */
import { readFileSync, writeFileSync } from 'node:fs';
import { labFromState } from '../../lib/lab/state/lab';
import { checkGroups } from '../../lib/operations/verify/group-checks';
import { useAws } from '../lib/operations/sweep/support';
import { project, refusal, succeeds, TIMEOUT_MS } from './terraform-project';

useAws();
// All but the steps, which need hosts that boot.
const TARGETS = [
  'terraform_data.manifest',
  'aws_security_group_rule.node_rules',
  'terraform_data.leave_groups',
].map((block) => `-target=${block}`);
const NODES = { web1: { groups: ['front'] }, app: {}, db: { groups: ['Front'] } };
const settings = (rules, nodes = NODES) => ({
  dns: { firewall: false },
  tenants: { shop: { slot: 1, nodes, rules } },
});
const TIERS = [
  { from: 'web1', to: 'app', ports: [8080, '9000-9010'] },
  { from: 'app', to: 'db', ports: [5432] },
  { from: 'front', to: 'Front', ports: [8125], protocol: 'udp' },
  { from: 'all', to: 'all', ports: [7946] },
];

test.each(['terraform', 'tofu'])(
  'with %s, each edit of the rules converges in one apply and replaces no host',
  async (binary) => {
    const lab = project(binary);
    const apply = async (...args) => {
      lab.synth(settings(...args));
      succeeds(lab.terraform(['apply', '-auto-approve', ...TARGETS]));
      succeeds(lab.terraform(['plan', '-detailed-exitcode', ...TARGETS]));
      const { manifest } = labFromState(JSON.parse(lab.state()));
      const groups = (await checkGroups(manifest)).filter(({ check }) => check !== 'default');
      expect(groups.filter(({ status }) => status !== 'passed')).toEqual([]);
      return manifest;
    };
    lab.synth(settings([]), { init: true });
    const { instances } = await apply([]);
    const counted = { web: { count: 1 }, app: {}, db: {} };
    const edits = [
      [TIERS],
      // One node leaves three groups at once, and joins another.
      [[{ from: 'web', to: 'app', ports: [8080, '9000-9020'] }, TIERS[1]], counted],
      [[], counted],
      [TIERS],
    ];
    for (const edit of edits) expect((await apply(...edit)).instances).toEqual(instances);
    succeeds(lab.destroy());
  },
  2 * TIMEOUT_MS,
);

test(
  'without the hook, removing a rule waits for ever on a group in use',
  () => {
    const lab = project('terraform');
    lab.synth(settings([TIERS[1]]), { init: true });
    succeeds(lab.terraform(['apply', '-auto-approve', ...TARGETS]));
    lab.synth(settings([]));
    const file = lab.path('..', 'cdktf.out', 'stacks', 'dev_lab', 'cdk.tf.json');
    const stack = JSON.parse(readFileSync(file, 'utf8'));
    delete stack.resource.terraform_data.leave_groups.provisioner;
    writeFileSync(file, JSON.stringify(stack));
    expect(lab.terraform(['apply', '-auto-approve', ...TARGETS])).toEqual(
      refusal('LastingDependencyViolation'),
    );
  },
  TIMEOUT_MS,
);
