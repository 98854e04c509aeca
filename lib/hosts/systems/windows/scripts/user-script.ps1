# Runs the user's script in a process of its own, so that its `exit` ends only that.
New-PrivateFolder $state
$env:HOPLAB_SCRIPT = Join-Path $state "script-$PID.ps1"
try {
  # Without the byte order mark, 5.1 would read it in the ANSI code page.
  [IO.File]::WriteAllText($env:HOPLAB_SCRIPT, $data.script, (New-Object Text.UTF8Encoding $true))
  # A session has the machine's variables as they were when sshd started.
  foreach ($variable in @(Get-ProxyVariables) + @($data.variables)) {
    $name, $value = $variable -split '=', 2
    [Environment]::SetEnvironmentVariable($name, $value)
  }
  $command = '$ErrorActionPreference = ''Stop''; $ProgressPreference = ''SilentlyContinue''; & $env:HOPLAB_SCRIPT; exit $LASTEXITCODE'
  Read-Program powershell.exe @('-NoLogo', '-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-Command', $command) |
    ForEach-Object { [Console]::Out.WriteLine($_) }
  Write-Result @{ code = $LASTEXITCODE }
} finally {
  Remove-File $env:HOPLAB_SCRIPT
}
