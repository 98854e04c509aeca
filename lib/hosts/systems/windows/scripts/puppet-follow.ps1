# Prints the run's log, less the $data.shown lines that an earlier session printed, and then how the run ended.
$shown = $data.shown
do {
  $running = Test-TaskRunning
  # Opened so that the task can go on writing.
  $reader = New-Object IO.StreamReader ([IO.File]::Open($runLog, 'Open', 'Read', 'ReadWrite'))
  try { $lines = $reader.ReadToEnd() -split '\r\n|\r|\n' } finally { $reader.Dispose() }
  # The last piece is not a whole line yet.
  for (; $shown -lt $lines.Count - 1; $shown++) { [Console]::Out.WriteLine($data.prefix + $lines[$shown]) }
  if ($running) { Start-Sleep -Seconds 1 }
} while ($running)

$started = (Get-Item $taskScript).LastWriteTime
$restarted = (Get-CimInstance -ClassName Win32_OperatingSystem).LastBootUpTime -gt $started
# A reboot resource asks for a restart that comes after the run, and Windows logs that as event 1074. The restart
# ends this session. It may also have been called off, so the wait has an end.
$restarts = @{ LogName = 'System'; Id = 1074; StartTime = $started }
if (-not $restarted -and (Get-WinEvent -FilterHashtable $restarts -ErrorAction SilentlyContinue)) { Start-Sleep -Seconds 600 }

$outcome = @{ restarted = $restarted }
$code = Read-Text $runCode
if ($code) { $outcome.code = [int] $code }
Write-Result $outcome
