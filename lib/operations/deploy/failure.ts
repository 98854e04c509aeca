/** A failure of Terraform in the lab's words: the host, the step, the cause and the remedy. */
import { compact, partition, uniq } from 'es-toolkit';
import { groupBy } from '../../base/lists';
import type { Diagnostic } from '../../clients/terraform/events';
import { unlockCommand } from '../../lab/state/locks';
import { cdktfCommand } from '../../lab/state/stacks';
import type { Plan } from '../../model/plan/types';
import { STEP_FAILED } from '../../model/steps/variables';
import { hostList } from './describe';
import { printable } from './display';
import { keyOf, phaseOf } from './phases';
import type { TerraformFailure } from './terraform-failure';

interface Fault {
  readonly hosts: readonly string[];
  readonly step: string;
  readonly cause: readonly string[];
  readonly remedies: readonly string[];
}

const MOST_FAULTS = 4;
const MOST_LINES = 16;
const REMEDY = /^\s*Remedy: /;
/** What the AWS provider wraps around an answer. The request's id would also make each failure look different. */
const AWS_WRAPPING =
  /operation error [^:]+: \w+, (exceeded maximum number of attempts, \d+, )?https response error StatusCode: \d+, RequestID: [^,]*, (api error )?/;

/** For Terraform's and AWS's own errors. hoplab's steps bring their remedies along. */
const remediesFor = (lab: string): readonly (readonly [RegExp, string])[] => [
  [/state lock/i, `wait for the other run. If it was killed, release the lock with: ${unlockCommand(lab)}`],
  [/errored\.tfstate/, 'renew your credentials or your connection, and push that file as Terraform says'],
  [
    /Saved plan is stale|as a plan file/,
    'another run has changed the lab since this plan was made, so look at a new one',
  ],
  [/-migrate-state/, `move the state to its new place with: ${cdktfCommand('deploy', lab)} --migrate-state`],
  [/prevent_destroy/, 'take "protected: true" out of the file, deploy that alone, then make this change'],
  [/ExpiredToken|RequestExpired|InvalidClientTokenId|AuthFailure/, 'renew your AWS credentials'],
  [
    /UnauthorizedOperation|AccessDenied/,
    `attach the policy that this prints: npx hoplab doctor ${lab} --policy`,
  ],
  [/Throttling|RequestLimitExceeded/, 'the account is busy, so set CDKTF_TERRAFORM_PARALLELISM=10'],
  [/LimitExceeded/, `ask AWS for a higher quota. This says how: npx hoplab doctor ${lab}`],
  [/InsufficientInstanceCapacity|Unsupported\b/, 'try again later, or choose another size or other zones'],
  [
    /\.Duplicate|\.Conflict|\.InUse|AlreadyExists|already exists|DependencyViolation|HostedZoneNotEmpty/,
    `remove what is in the way. If the lab has left it behind, this does: npx hoplab sweep ${lab} --remove`,
  ],
  [
    /Failed to (install|query available) provider/,
    "check that this machine reaches Terraform's registry, or your mirror of it",
  ],
];

/** `again` is the command that goes on with the work. */
export function explainFailure(failure: TerraformFailure, plan: Plan, again: string): string[] {
  const faults =
    failure.errors.length > 0
      ? failure.errors.map((each) => faultOf(each, failure, plan))
      : [silentFault(failure)];
  const alike = [...groupBy(faults, ({ step, cause }) => [step, ...cause].join('\n')).values()];
  const more = alike.length - MOST_FAULTS;
  return [
    ...(more > 0 ? [`  The log has ${more} more failure${more === 1 ? '' : 's'} than these.`] : []),
    ...alike.slice(0, MOST_FAULTS).flatMap((group) => {
      const [{ step, cause, remedies }] = group;
      const known = remediesFor(plan.lab).find(([pattern]) => pattern.test(cause.join('\n')))?.[1];
      const hosts = hostList(group.flatMap((each) => each.hosts));
      return [
        '',
        ...field('Host', compact([hosts.join(', ')])),
        ...field('Step', [step]),
        ...field('Cause', shortened(cause)),
        ...field('Remedy', [
          ...(remedies.length > 0 ? remedies : compact([known])),
          `${remedies.length > 0 || known ? 'Then' : 'Mend that, then'} run: ${again}`,
        ]),
      ];
    }),
  ];
}

function faultOf(error: Diagnostic, failure: TerraformFailure, plan: Plan): Fault {
  const worked = failure.resources.get(error.address ?? '');
  const [remedies, cause] = partition(linesOf(error, worked?.output ?? []), (line) => REMEDY.test(line));
  const isKnown = (id: string): boolean => Object.hasOwn(plan.hosts, id) || Object.hasOwn(plan.existing, id);
  // A step's message begins with the host at fault, which may be a hop on the way to its own.
  const named = cause.flatMap((line) => /^(?:FAIL +)?([\w/-]+): /.exec(line)?.[1] ?? []).filter(isKnown);
  const key = worked ? keyOf(worked.resource) : '';
  const keyed = [key, key.replace(/^[^/]+\//, '')].filter(isKnown).slice(0, 1);
  const phase = worked && phaseOf(worked.resource);
  const block = error.address?.replace(/\[.*\]$/, '');
  const step =
    failure.command === 'apply'
      ? (phase ?? `applying ${failure.stackName}`)
      : `planning ${failure.stackName}`;
  return {
    hosts: named.length > 0 || phase === 'network' ? named : keyed,
    step: block && worked ? `${step} (${block})` : step,
    cause,
    remedies: uniq(remedies.map((line) => line.replace(REMEDY, ''))),
  };
}

/** The lines that say why, without the words that Terraform puts around a step's own. */
function linesOf({ summary, detail }: Diagnostic, output: readonly string[]): string[] {
  const marker = output.indexOf(STEP_FAILED);
  if (marker >= 0) {
    // Verify's findings and Puppet's errors come before the step's own message.
    const findings = output.slice(0, marker).filter((_, index) => isPartOfCause(output, index));
    return [...findings, ...output.slice(marker + 1)];
  }
  const message = /^Error Message: ([^]*?)\s*^State: /m.exec(detail)?.[1]?.replace(`${STEP_FAILED}\n`, '');
  const text = message ?? (/^Resource precondition failed/.test(summary) ? detail : `${summary}\n${detail}`);
  return text
    .replace(AWS_WRAPPING, '')
    .split('\n')
    .filter((line) => line.trim());
}

function isPartOfCause(output: readonly string[], index: number): boolean {
  return /^(FAIL |\S+: puppet: Error)/.test(
    output.slice(0, index + 1).findLast((line) => /^\S/.test(line)) ?? '',
  );
}

/** `init` prints no JSON, and a Terraform that is killed prints nothing. */
function silentFault({ text, command, stackName }: TerraformFailure): Fault {
  const lines = text.filter((line) => line.trim());
  const cause = lines.slice(
    Math.max(
      lines.findIndex((line) => line.startsWith('Error')),
      0,
    ),
  );
  const step = `terraform ${command} in ${stackName}`;
  return {
    hosts: [],
    step,
    cause: cause.length > 0 ? cause : ['Terraform ended without a word, as if it was killed.'],
    remedies: [],
  };
}

function shortened(lines: readonly string[]): readonly string[] {
  if (lines.length <= MOST_LINES) return lines;
  const half = MOST_LINES / 2;
  return [
    ...lines.slice(0, half),
    `(the log has ${lines.length - MOST_LINES} more lines)`,
    ...lines.slice(-half),
  ];
}

const field = (name: string, lines: readonly string[]): string[] =>
  lines.map((line, index) => `  ${(index === 0 ? `${name}:` : '').padEnd(8)}${printable(line)}`);
