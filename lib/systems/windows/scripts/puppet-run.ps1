$arguments = 'agent', '--test', '--color=false', '--waitforcert', '0', '--waitforlock', '5', '--maxwaitforlock', '600'
# Straight to the stream: PowerShell's own output would break long lines.
Read-Program (Find-Puppet) $arguments | ForEach-Object { [Console]::Out.WriteLine([string] $_) }
exit $LASTEXITCODE
