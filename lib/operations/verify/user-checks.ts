/** The checks that the user wrote in the file. */
import { messageOf } from '../../base/errors';
import { NotYet, poll } from '../../base/polling';
import { get } from '../../base/records';
import type { Chain } from '../../clients/ssh/chain';
import type { SshConnection } from '../../clients/ssh/connection';
import { asEnvironment, runnerOf } from '../../hosts/user-code';
import { type Checks, failed, passed, type Verdict } from '../../lab/findings';
import type { Host, Plan } from '../../model/plan/types';
import { variablesIn } from '../../model/plan/user-code';
import type { UserCheck } from '../../model/settings/types';

const LINES_SHOWN = 10;
/** A fetch and a dry run have limits of their own, within these. */
const FETCH_MS = 60_000;
const PUPPET_MS = 20 * 60_000;

export function userChecks(plan: Plan, host: Host, chain: Chain): Checks {
  const { checks = {} } = host.tenant === undefined ? {} : get(plan.tenants, host.tenant);
  return Object.fromEntries(
    Object.entries(checks)
      .filter(([, { hosts }]) => hosts.includes(host.id))
      .map(([name, check]) => [`check ${name}`, () => judge(check, host, () => chain.reconnect(host.id))]),
  );
}

/** Tries until it passes, or until its time is up. */
export async function judge(
  check: UserCheck,
  host: Host,
  connect: () => Promise<SshConnection>,
): Promise<Verdict> {
  try {
    await poll(check.waitSeconds * 1000, async () => attempt(check, host, await connect()), {
      shouldRetry: () => true,
    });
    return passed(check.url ?? check.connect);
  } catch (error) {
    return failed(
      messageOf(error),
      `mend that on ${host.id}. If it only needs more than ${check.waitSeconds} s, raise the check's waitSeconds`,
    );
  }
}

async function attempt(check: UserCheck, host: Host, node: SshConnection): Promise<void> {
  const runner = runnerOf(host);
  const execute = async (script: string, timeoutMs: number, variables = {}): Promise<[number, string[]]> => {
    const lines: string[] = [];
    return [
      await runner.run(node, { script, variables, timeoutMs, onLine: (line) => lines.push(line) }),
      lines,
    ];
  };

  if (check.run !== undefined) {
    const [code, lines] = await execute(
      check.run,
      check.waitSeconds * 1000,
      asEnvironment(variablesIn(host)),
    );
    if (code !== 0) throw notYet(`the command ended with exit code ${code}`, lines);
    if (lines.findLast((line) => line.trim())?.trim() === (runner.falseAnswer ?? null))
      throw notYet(`the command answered ${runner.falseAnswer}`, lines.slice(0, -1));
  } else if (check.url !== undefined) {
    const { url, status = 200, contains = '' } = check;
    const [code, lines] = await execute(runner.fetch, FETCH_MS, { HOPLAB_URL: new URL(url).href });
    const [answer, ...body] = lines;
    if (code !== 0)
      throw notYet(
        `${url} gave no answer`,
        lines.filter((line) => line !== '000'),
      );
    if (Number(answer) !== status) throw notYet(`${url} answered ${answer}, not ${status}`, body);
    if (!body.join('\n').includes(contains.replace(/\n$/, '')))
      throw notYet(`the answer of ${url} does not contain ${JSON.stringify(contains)}`, body);
  } else if (check.connect !== undefined) {
    const [address = '', port] = check.connect.split(':');
    (await node.forward({ name: address, address, port: Number(port) })).destroy();
  } else {
    const [code, lines] = await execute(runner.puppetDryRun, PUPPET_MS);
    // A dry run exits with 0 whether or not it would change something.
    const changes = lines.filter((line) => /\(noop\)/.test(line));
    if (changes.length > 0) throw notYet('Puppet would change this node', changes);
    if (code !== 0) throw notYet(`Puppet's dry run ended with exit code ${code}`, lines);
  }
}

function notYet(what: string, output: readonly string[]): NotYet {
  const shown = output.filter((line) => line.trim()).slice(-LINES_SHOWN);
  return new NotYet([what, ...shown.map((line) => line.slice(0, 300))].join('\n'));
}
