import { ask, RESULT_PREFIX, run } from '../systems/windows/run';
import { CURL_OPTIONS, DRY_RUN, FETCHED_BYTES, type Runner } from './types';

const MARKS = "(Join-Path $state 'provisioned')";

export const powershell: Runner = {
  async run(node, { script, variables, timeoutMs, onLine }) {
    const { code } = await ask<{ code: number }>(node, {
      task: 'run the script',
      scripts: ['service-proxy', 'user-script'],
      data: { script, variables: Object.entries(variables).map((pair) => pair.join('=')) },
      timeoutMs,
      onLine: (line) => line.startsWith(RESULT_PREFIX) || onLine(line),
    });
    return code;
  },
  falseAnswer: 'False',
  fetch: `$ErrorActionPreference = 'Continue'
$body = [IO.Path]::GetTempFileName()
curl.exe ${CURL_OPTIONS} --output $body --write-out '%{http_code}\\n' $env:HOPLAB_URL
$text = [IO.File]::ReadAllText($body)
Remove-Item -LiteralPath $body
$text.Substring(0, [Math]::Min($text.Length, ${FETCHED_BYTES}))`,
  puppetDryRun: `$ErrorActionPreference = 'Continue'
& @(Get-Item -ErrorAction Stop (Join-Path $env:ProgramFiles 'Puppet Labs\\*\\bin\\puppet.bat'))[0].FullName ${DRY_RUN}`,
  async readMarks(node) {
    const { stdout } = await run(node, {
      task: 'read which steps it has run',
      scripts: [],
      text: `Read-Text ${MARKS}`,
    });
    return stdout.split(/\s+/).filter(Boolean);
  },
  async writeMarks(node, marks) {
    await run(node, {
      task: 'record which steps it has run',
      scripts: [],
      text: `Write-PrivateFile ${MARKS} $data.marks`,
      data: { marks: marks.join(' ') },
    });
  },
};
