import { explainFailure } from '../../../../lib/operations/deploy/failure';
import { TerraformFailure } from '../../../../lib/operations/deploy/terraform-failure';
import { planOf } from '../../../support/plans';
import { event, host } from './support';

const error = (summary, detail, address?) => ({
  type: 'diagnostic',
  diagnostic: { severity: 'error', summary, detail, address },
});

function explain(command, events) {
  const failure = new TerraformFailure('dev_lab', command);
  events.forEach((each) => failure.note(each));
  return explainFailure(failure, planOf(), 'npx hoplab deploy dev').join('\n').trim();
}

const failedStep = (addr, lines) => [
  event('apply_start', addr),
  ...lines.map((output) => event('provision_progress', addr, { output })),
  error(
    'local-exec provisioner error',
    `Error running command 'x': exit status 1. Output: ${lines.join('\n')}`,
    addr,
  ),
];

test("a tenant's step names the host at fault, and its own remedy", () => {
  const lines = [
    'org1/hop1: set up',
    'The step failed:',
    'org1/hop2: cloud-init failed',
    '    exit 3',
    '  Remedy: mend its bootCommands',
  ];
  expect(explain('apply', failedStep('terraform_data.configure_tenant["org1"]', lines))).toBe(
    `Host:   org1/hop2
  Step:   set-up (terraform_data.configure_tenant)
  Cause:  org1/hop2: cloud-init failed
              exit 3
  Remedy: mend its bootCommands
          Then run: npx hoplab deploy dev`,
  );
});

test("verify's failed checks and Puppet's errors are part of the cause, and what went well is not", () => {
  const verify = [
    'ok    proxy: login',
    'FAIL  org2/db1: name: wrong',
    '      Remedy: rename it',
    'ok    org1/web1: login',
    'The step failed:',
    'Lab dev is NOT verified',
  ];
  expect(explain('apply', failedStep('terraform_data.verify["lab"]', verify))).toMatch(
    /^Host: +org2\/db1\n.*verification.*\n +Cause: +FAIL +org2\/db1: name: wrong\n +Lab dev is NOT verified\n +Remedy: rename it\n/,
  );
  const enrol = [
    'org2/db1: puppet: Info: fine',
    'org2/db1: puppet: Error: no such class',
    'The step failed:',
    'org2/db1: the Puppet run failed',
  ];
  expect(explain('apply', failedStep('terraform_data.enrol["org2/db1"]', enrol))).toMatch(
    /Cause: +org2\/db1: puppet: Error: no such class\n +org2\/db1: the Puppet run failed\n/,
  );
});

test('hosts that AWS refuses for one reason are told once, with a remedy', () => {
  const refused = ['org1/hop2', 'org1/hop1', 'org1/hop3'].flatMap((id, n) => [
    event('apply_start', host(id)),
    error(
      `creating EC2 Instance: operation error EC2: RunInstances, https response error StatusCode: 400, RequestID: id-${n}, api error VcpuLimitExceeded: too many`,
      '',
      host(id),
    ),
  ]);
  expect(explain('apply', refused)).toBe(
    `Host:   org1/hop1..hop3
  Step:   hosts (aws_instance.hosts)
  Cause:  creating EC2 Instance: VcpuLimitExceeded: too many
  Remedy: ask AWS for a higher quota. This says how: npx hoplab doctor dev
          Then run: npx hoplab deploy dev`,
  );
});

test("a refusal during the plan has hoplab's message, without Terraform's wrapping", () => {
  const detail =
    'The data source received an unexpected error.\n\nProgram: /usr/bin/node\nError Message: The step failed:\nWrong account.\n\nState: exit status 2';
  expect(explain('plan', [error('External Program Execution Failed', detail, 'data.external.state')])).toBe(
    'Step:   planning dev_lab\n  Cause:  Wrong account.\n  Remedy: Mend that, then run: npx hoplab deploy dev',
  );
});

test('init, which prints no JSON, and a Terraform that was killed are explained too', () => {
  const text = [
    'Initializing...',
    '',
    'Error: Backend configuration changed',
    'use "terraform init -migrate-state".',
  ];
  expect(
    explain(
      'init',
      text.map((line) => ({ type: 'text', '@message': line })),
    ),
  ).toMatch(/Cause: +Error: Backend[^]*Remedy: .*npx cdktf deploy 'dev_\*' --migrate-state/);
  expect(explain('apply', [])).toContain('as if it was killed');
});

test('many different failures, or a long one, leave the last lines short', () => {
  const many = Array.from({ length: 40 }, (_, n) => error(`fault ${n}`, 'line\n'.repeat(500)));
  const lines = explain('apply', many).split('\n');
  expect(lines[0]).toBe('The log has 36 more failures than these.');
  expect(lines.length).toBeLessThan(90);
});
