# The middle folder is named after the product, which differs between builds of the agent.
$puppetPattern = Join-Path $env:ProgramFiles 'Puppet Labs\*\bin\puppet.bat'
$confdir = Join-Path $env:ProgramData 'PuppetLabs\puppet\etc'

function Find-Puppet {
  if (-not (Test-Path $puppetPattern)) { throw "Puppet's agent is not installed: there is no $puppetPattern" }
  @(Get-Item $puppetPattern)[0].FullName
}

function Get-OwnPem([string] $folder) {
  Join-Path $confdir "ssl\$folder\$($data.certname).pem"
}

# The first run's scheduled task, and the files that it shares with the session that follows it.
$task = 'hoplab-puppet'
$taskScript = Join-Path $state 'puppet-task.ps1'
$runLog = Join-Path $state 'puppet-run.log'
$runCode = Join-Path $state 'puppet-run.code'

function Test-TaskRunning {
  (Get-ScheduledTask -TaskName $task -ErrorAction SilentlyContinue).State -in 'Running', 'Queued'
}
