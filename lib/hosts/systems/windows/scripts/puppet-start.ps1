# As SYSTEM, like the service. A login with a key has no credentials for DPAPI, and its processes end with it.
$null = Find-Puppet
# A deploy that was cut off may have left its run going.
while (Test-TaskRunning) { Start-Sleep -Seconds 1 }
Remove-File $runCode
Remove-File $runLog
Write-PrivateFile $taskScript $data.taskScript

# Not -File, which a domain's execution policy may forbid.
$command = ". ([scriptblock]::Create([IO.File]::ReadAllText('$taskScript')))"
$action = New-ScheduledTaskAction -Execute 'powershell.exe' -Argument "-NoProfile -NonInteractive -Command `"$command`""
$principal = New-ScheduledTaskPrincipal -UserId $localSystem -LogonType ServiceAccount -RunLevel Highest
# The default priority is that of background work.
$settings = New-ScheduledTaskSettingsSet -Priority 4
$null = Register-ScheduledTask -TaskName $task -Action $action -Principal $principal -Settings $settings -Force
Start-ScheduledTask -TaskName $task

$clock = [Diagnostics.Stopwatch]::StartNew()
while (-not (Test-Path $runLog)) {
  if ($clock.Elapsed.TotalSeconds -gt 120) { throw "the scheduled task $task did not start" }
  Start-Sleep -Milliseconds 500
}
