import { SshError } from '../../clients/ssh/errors';
import { quote, runAsRoot } from '../../clients/ssh/shell';
import { encoded, lines, put, runScript } from '../shell/script';
import { PROXY_PROFILE } from '../systems/linux/proxy-settings';
import { CURL_OPTIONS, DRY_RUN, FETCHED_BYTES, type Runner, type ScriptJob } from './types';

const STATE = '/var/lib/hoplab';
const MARKS = `${STATE}/provisioned`;
const KILL_AFTER_SECONDS = 5;

export const bash: Runner = {
  async run(node, job) {
    const { timeoutMs, onLine } = job;
    const started = Date.now();
    const { code } = await runAsRoot(node, wrapped(job), {
      timeoutMs: timeoutMs + 2000 * KILL_AFTER_SECONDS,
      onLine,
    });
    if (code === 0 || Date.now() - started < timeoutMs) return code;
    throw new SshError(node.target.name, 'timeout', `a command ran for over ${timeoutMs / 1000} s`);
  },
  fetch: `body=$(mktemp); trap 'rm -f "$body"' EXIT
curl ${CURL_OPTIONS} --output "$body" --write-out '%{http_code}\\n' "$HOPLAB_URL"
head -c ${FETCHED_BYTES} "$body"`,
  puppetDryRun: `PATH=/opt/puppetlabs/bin:$PATH LC_ALL=C.UTF-8 puppet ${DRY_RUN}`,
  async readMarks(node) {
    const text = await runScript(node, 'read which steps it has run', [`[ ! -f ${MARKS} ] || cat ${MARKS}`]);
    return text.split('\n').filter(Boolean);
  },
  async writeMarks(node, marks) {
    await runScript(node, 'record which steps it has run', [put(MARKS, lines(marks), '600')]);
  },
};

/** The output goes by way of a file, or a service that the script starts would keep the session open. */
function wrapped({ script, variables, timeoutMs }: ScriptJob): string {
  const interpreter = script.startsWith('#!') ? '' : 'bash -e';
  const exports = Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`);
  return `umask 022
mkdir -p ${STATE}
folder=$(mktemp -d ${STATE}/run.XXXXXX)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$folder"' EXIT
printf %s ${quote(encoded(script))} | base64 -d >"$folder/script"
chmod 700 "$folder/script"
touch "$folder/log"
(
  if [ -f ${PROXY_PROFILE} ]; then . ${PROXY_PROFILE}; fi
  cd ~root
  set -- timeout --kill-after ${KILL_AFTER_SECONDS} ${Math.ceil(timeoutMs / 1000)} ${interpreter} "$folder/script"
  ${exports.join('\n')}
  exec "$@"
) >>"$folder/log" 2>&1 &
tail --pid $! --sleep-interval 0.1 --lines +1 --follow "$folder/log"
wait $!`;
}
