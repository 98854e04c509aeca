import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { HoplabError, messageOf } from '../../base/errors';
import { SshError } from '../../clients/ssh/errors';
import { checkPlugin, PLUGIN } from '../../clients/ssh/ssm/plugin';
import { terraformProgram } from '../../clients/terraform/program';
import { sessionRemedy } from '../../lab/access/ssm-remedies';
import { passed, type Verdict } from '../../lab/findings';
import type { Check } from '../../lab/findings/readiness';

const LEAST_NODE = '20.19';
/** The first with S3's own locks, of Terraform and of OpenTofu alike. */
const LEAST_TERRAFORM = '1.10';
const VERSION_TIMEOUT_MS = 20_000;

export function toolChecks(): Check[] {
  return [
    {
      name: 'Node.js',
      run: () => atLeast(LEAST_NODE, process.versions.node),
      remedy: `install Node.js ${LEAST_NODE} or later`,
    },
    terraformCheck(),
    { name: 'cdktf', run: cdktfVersion, remedy: "run npm ci in the project's folder" },
    {
      name: 'ssh',
      run: async () => passed((await ask('ssh', '-V')).split(/[\s,]/)[0]),
      remedy: "install OpenSSH's client, which `hoplab ssh` runs",
    },
  ];
}

export function terraformCheck(): Check {
  const terraform = terraformProgram();
  return {
    name: terraform,
    run: async () =>
      atLeast(LEAST_TERRAFORM, /^(?:Terraform|OpenTofu) v(\S+)/m.exec(await ask(terraform, 'version'))?.[1]),
    remedy: `install Terraform ${LEAST_TERRAFORM} or later, or OpenTofu and set TERRAFORM_BINARY_NAME=tofu`,
  };
}

export const pluginCheck: Check = {
  name: PLUGIN,
  run: () =>
    checkPlugin(PLUGIN).then(
      () => passed(),
      (error: unknown) => {
        throw error instanceof SshError ? new HoplabError(error.detail) : error;
      },
    ),
  remedy: sessionRemedy('no plugin') ?? '',
};

function atLeast(least: string, version: string | undefined): Verdict {
  if (version === undefined) throw new HoplabError('it does not tell its version');
  if (version.localeCompare(least, 'en', { numeric: true }) >= 0) return passed(version);
  throw new HoplabError(`version ${version} is older than ${least}`);
}

async function ask(program: string, argument: string): Promise<string> {
  const { stdout, stderr } = await promisify(execFile)(program, [argument], {
    // Terraform would ask HashiCorp for a newer version.
    env: { ...process.env, CHECKPOINT_DISABLE: '1' },
    timeout: VERSION_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  }).catch((error: NodeJS.ErrnoException) => {
    throw new HoplabError(
      error.code === 'ENOENT' ? 'it is not on the PATH' : `it does not run: ${messageOf(error).trim()}`,
    );
  });
  return stdout + stderr;
}

/** From the packages that the app and `npx cdktf` would load, as the program takes seconds to start. */
function cdktfVersion(): Verdict {
  const [library, program] = ['cdktf', 'cdktf-cli'].map((name) => {
    try {
      const file = require.resolve(`${name}/package.json`, { paths: [process.cwd()] });
      return JSON.parse(readFileSync(file, 'utf8')) as { name: string; version: string };
    } catch {
      return undefined;
    }
  });
  if (!library) throw new HoplabError(`cdktf is not installed in ${process.cwd()}`);
  // Under an npm alias, the package keeps its own name.
  const found = `${library.name} ${library.version}`;
  if (!program) return passed(`${found}, with no cdktf-cli`);
  // CDK Terrain goes on from CDKTF's last release, whose program still runs it.
  const fitting = library.name === 'cdktn' ? '0.21.0' : library.version;
  const both = `${found}, with ${program.name} ${program.version}`;
  if ([fitting, library.version].includes(program.version)) return passed(both);
  throw new HoplabError(
    `${program.name} ${program.version} does not fit ${found}\nRemedy: npm install --save-dev --save-exact cdktf-cli@${fitting}`,
  );
}
