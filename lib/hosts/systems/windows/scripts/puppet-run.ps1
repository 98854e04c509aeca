# What the scheduled task runs.
[IO.File]::WriteAllText($runLog, '')
$code = 1
try {
  # The scheduler may have the variables as they were at boot.
  foreach ($variable in Get-ProxyVariables) {
    $name, $value = $variable -split '=', 2
    [Environment]::SetEnvironmentVariable($name, $value)
  }
  $arguments = 'agent', '--test', '--color=false', '--waitforcert', '0', '--waitforlock', '5', '--maxwaitforlock', '600'
  Read-Program (Find-Puppet) $arguments | ForEach-Object { [IO.File]::AppendAllText($runLog, "$_`n") }
  $code = $LASTEXITCODE
} catch {
  [IO.File]::AppendAllText($runLog, "$($_.Exception.Message)`n")
}
[IO.File]::WriteAllText($runCode, "$code")
