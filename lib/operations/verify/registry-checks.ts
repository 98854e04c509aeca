import { messageOf } from '../../base/errors';
import { packageText } from '../../base/package-files';
import { get } from '../../base/records';
import type { SshConnection } from '../../clients/ssh/connection';
import { quote, runAsRoot } from '../../clients/ssh/shell';
import { caFile, LOGIN_FILE, registryName } from '../../hosts/registry/client';
import { type ImageName, parseImage } from '../../hosts/registry/images';
import { systemOf } from '../../hosts/systems';
import { configureCommand } from '../../lab/access/remedies';
import { type Checks, failed, passed, skipped, type Verdict } from '../../lab/findings';
import { REGISTRY } from '../../model/plan/names';
import type { Host, RegistryPlan } from '../../model/plan/types';
import type { DeployedLab } from '../../model/stored/manifest';

const PROBE_TIMEOUT_MS = 120_000;
/** The exit code of probe.py when it got no answer to judge. */
const NO_ANSWER = 3;

type Action = 'pull' | 'anonymous' | 'push';

/** The other hosts' checks of the lab's own registry rely on this one. */
export const SERVING_CHECK = 'registry';

/** Tried on the registry's own host, where no security group can be to blame. */
export function servingCheck(
  { manifest: { plan, instances } }: DeployedLab,
  connection: SshConnection,
): Checks {
  if (!plan.registry) return {};
  const target = {
    name: REGISTRY,
    address: get(instances, REGISTRY).address,
    port: plan.registry.server.port,
  };
  return {
    [SERVING_CHECK]: () =>
      connection.forward(target).then(
        (stream) => (stream.destroy(), passed()),
        (error: unknown) =>
          failed(`the registry is not serving (${messageOf(error)})`, `${configureCommand(plan)} starts it`),
      ),
  };
}

/** Tried from a node, with the login and the CA that the set-up left there. */
export function registryChecks(
  { manifest: { plan } }: DeployedLab,
  host: Host,
  connection: SshConnection,
): Checks {
  const { registry } = plan;
  if (!registry || !systemOf(host).pullsImages) return {};
  const isOwn = 'images' in registry;
  const image = isOwn ? registry.images.map(parseImage)[0] : undefined;
  const remedy = isOwn
    ? `${configureCommand(plan)} restores the registry, its images and the node's login`
    : `check registry.user, its password, registry.ca and the way to the company, then run ${configureCommand(plan)}`;

  const probe = async (action: Action): Promise<Verdict> => {
    const { code, detail } = await probeRegistry(connection, registry, action, image);
    if (code === 0) return passed(detail);
    // Silence is no refusal, and the pull reports it.
    return code === NO_ANSWER && action !== 'pull' ? skipped(detail) : failed(detail, remedy);
  };
  return {
    'registry pull': () => probe('pull'),
    'registry password': () => probe('anonymous'),
    ...(isOwn && { 'no registry push': () => probe('push') }),
  };
}

/** Runs probe.py on a host that has the registry's login and CA. With no image, a pull only logs in. */
export async function probeRegistry(
  connection: SshConnection,
  { server }: RegistryPlan,
  action: Action,
  image?: Pick<ImageName, 'repository' | 'reference'>,
): Promise<{ code: number; detail: string }> {
  const settings = JSON.stringify({
    server: registryName(server),
    caFile: caFile(server),
    loginFile: `~root/${LOGIN_FILE}`,
    repository: image?.repository,
    reference: image?.reference,
  });
  const program = packageText('lib/operations/verify/registry-probe.py');
  const script = `python3 - ${action} ${quote(settings)} <<'PROBE'\n${program}PROBE`;
  const { code, stdout, stderr } = await runAsRoot(connection, script, { timeoutMs: PROBE_TIMEOUT_MS });
  return { code, detail: (stdout || stderr).trim().split('\n').at(-1) ?? '' };
}
