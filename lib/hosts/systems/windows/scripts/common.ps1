# Runs before every script but the bootstrap. All of them must suit Windows PowerShell 5.1.
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
[Console]::OutputEncoding = New-Object Text.UTF8Encoding $false

$data = $request.data
$state = Join-Path $env:ProgramData 'hoplab'
$certificateFile = Join-Path $state 'tentacle.pfx.b64'
# Names of accounts differ with the language of Windows.
$administrators = 'S-1-5-32-544'
$localSystem = 'S-1-5-18'

function Write-Result($value) {
  [Console]::Out.WriteLine('hoplab-result:' + (ConvertTo-Json -Compress $value))
}

# Emits the lines of both streams as they come, and leaves the verdict in $LASTEXITCODE.
function Read-Program([string] $program, [string[]] $arguments) {
  $null = Get-Command $program
  # Otherwise 5.1 takes the first line on stderr for a failure.
  $ErrorActionPreference = 'Continue'
  & $program @arguments 2>&1 | ForEach-Object {
    if ($_ -is [Management.Automation.ErrorRecord]) { $_.Exception.Message } else { $_ }
  }
}

function Invoke-Program([string] $program, [string[]] $arguments) {
  $lines = @(Read-Program $program $arguments)
  if ($LASTEXITCODE -eq 0) { return $lines }
  $verdict = "$(Split-Path -Leaf $program) $($arguments[0]) ended with exit code $LASTEXITCODE"
  throw (($lines + $verdict) -join "`n")
}

function Protect-Path([string] $path, [string] $rights) {
  $null = Invoke-Program icacls.exe @($path, '/setowner', "*$administrators")
  $grants = "*$($administrators):$rights", "*$($localSystem):$rights"
  $null = Invoke-Program icacls.exe (@($path, '/inheritance:r', '/grant:r') + $grants)
}

function New-PrivateFolder([string] $path) {
  $null = New-Item -Force -ItemType Directory $path
  Protect-Path $path '(OI)(CI)F'
}

function Read-Text([string] $path) {
  if (Test-Path -LiteralPath $path) { [IO.File]::ReadAllText($path) }
}

function Remove-File([string] $path) {
  if (Test-Path -LiteralPath $path) { Remove-Item -Force -LiteralPath $path }
}

# UTF-8 with no byte order mark. The file is made in a closed folder, and keeps its ACL when it moves.
function Write-PrivateFile([string] $path, [string] $text) {
  New-PrivateFolder $state
  $draft = Join-Path $state "draft-$PID"
  [IO.File]::WriteAllText($draft, '')
  Protect-Path $draft 'F'
  [IO.File]::WriteAllText($draft, $text)
  $null = New-Item -Force -ItemType Directory (Split-Path $path)
  Move-Item -Force -LiteralPath $draft -Destination $path
}

function New-Credential([string] $user, [string] $password) {
  New-Object Management.Automation.PSCredential $user, (ConvertTo-SecureString $password -AsPlainText -Force)
}

function Test-FirewallRule([string] $name) {
  [bool] (Get-NetFirewallRule -Name $name -ErrorAction SilentlyContinue)
}

# For all profiles: a network is public until the node joins a domain.
function Open-Port([string] $name, [int] $port) {
  if (Test-FirewallRule $name) { return }
  $null = New-NetFirewallRule -Name $name -DisplayName $name -Direction Inbound -Action Allow `
    -Profile Any -Protocol TCP -LocalPort $port
}
