# Latin-1 keeps every byte of the lines that others wrote.
$hostsFile = Join-Path $env:SystemRoot 'System32/drivers/etc/hosts'
$bytes = [Text.Encoding]::GetEncoding('iso-8859-1')
$hostsBefore = ''
if (Test-Path -LiteralPath $hostsFile) { $hostsBefore = [IO.File]::ReadAllText($hostsFile, $bytes) }

$others = ($hostsBefore -replace '(?ms)^# BEGIN hoplab\r?$.*?^# END hoplab\r?$\n?').TrimEnd()
$hostsAfter = (@($others, '# BEGIN hoplab') + @($data.hostsLines) + @('# END hoplab', '')) -join "`r`n"
# Written in place, since every account must still read it. The DNS client notices the change by itself.
if ($hostsAfter -cne $hostsBefore) { [IO.File]::WriteAllText($hostsFile, $hostsAfter, $bytes) }
