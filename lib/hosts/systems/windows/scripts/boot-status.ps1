$booted = Join-Path $state 'booted'
$failed = Join-Path $state 'boot-failed'
$log = Join-Path $state 'boot.log'

$clock = [Diagnostics.Stopwatch]::StartNew()
while (-not (Test-Path $booted) -and -not (Test-Path $failed) -and $clock.Elapsed.TotalSeconds -lt $data.seconds) {
  Start-Sleep -Milliseconds 500
}

if (Test-Path $booted) {
  Write-Result @{}
} else {
  $lines = @("the first boot has not finished after $($data.seconds) s")
  if (Test-Path $failed) { $lines = @('the first boot failed') }
  if (Test-Path $log) { $lines += Get-Content -Encoding UTF8 -Tail 15 $log }
  Write-Result @{ failure = $lines -join "`n" }
}
