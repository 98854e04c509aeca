# Stand-ins for Windows's commands. They take only the parameters named here, and record every call.
$global:machineFile = Join-Path $env:MACHINE 'machine.json'
$global:machine = ConvertFrom-Json -AsHashtable ([IO.File]::ReadAllText($machineFile))

function Save-Call($name, $words) {
  [IO.File]::AppendAllText((Join-Path $env:MACHINE 'calls'), (ConvertTo-Json -Compress @(@($name) + $words)) + "`n")
  [IO.File]::WriteAllText($machineFile, (ConvertTo-Json -Depth 9 $machine))
  $global:LASTEXITCODE = 0
}
function Reveal([securestring] $secret) { [Net.NetworkCredential]::new('', $secret).Password }
function Need-User($name) { if (-not $machine.users[$name]) { throw "no user $name" }; $machine.users[$name] }

function icacls.exe {
  $item = Get-Item -LiteralPath $args[0]
  $kind = if ($item.PSIsContainer) { 'folder' } else { "$($item.Length) bytes" }
  Save-Call icacls (@($kind) + $args)
  if ($machine.icaclsFails) { 'Access is denied.'; $global:LASTEXITCODE = 5 }
}
function netsh.exe { Save-Call netsh $args }
function shutdown.exe { Save-Call shutdown $args }
function Move-Item([Parameter(Position = 0)] $LiteralPath, [Parameter(Position = 1)] $Destination, [switch] $Force) {
  [IO.File]::Move($LiteralPath, $Destination, $Force)
  Save-Call move @($LiteralPath, $Destination)
}
function Start-Sleep([Parameter()] $Seconds, $Milliseconds) { [Threading.Thread]::Sleep(10) }

function Get-LocalUser { [CmdletBinding()] param() $machine.users.Values | ForEach-Object { [pscustomobject] $_ } }
function New-LocalUser(
  [Parameter(Mandatory)] [ValidateLength(1, 20)] [string] $Name, [securestring] $Password,
  [ValidateLength(0, 48)] [string] $Description, [switch] $PasswordNeverExpires, [switch] $AccountNeverExpires
) {
  if ($machine.users[$Name]) { throw "$Name exists" }
  $machine.users[$Name] = @{ Name = $Name; Description = $Description; password = (Reveal $Password); enabled = $true }
  Save-Call New-LocalUser $Name
}
function Set-LocalUser([Parameter(Mandatory)] $Name, [securestring] $Password, $Description, [bool] $PasswordNeverExpires) {
  $user = Need-User $Name
  $user.password = Reveal $Password
  $user.Description = $Description
  Save-Call Set-LocalUser $Name
}
function Enable-LocalUser([Parameter(Mandatory)] $Name) { (Need-User $Name).enabled = $true; Save-Call Enable-LocalUser $Name }
function Disable-LocalUser([Parameter(Mandatory)] $Name) { (Need-User $Name).enabled = $false; Save-Call Disable-LocalUser $Name }
function Add-LocalGroupMember([Parameter(Mandatory)] [ValidateSet('S-1-5-32-544')] $SID, $Member) {
  $user = Need-User ($Member -replace "^$env:COMPUTERNAME\\")
  if ($user.admin) { Write-Error 'already a member' -ErrorId MemberExists; return }
  $user.admin = $true
  Save-Call Add-LocalGroupMember $Member
}

function Get-NetFirewallRule([Parameter()] $Name) {
  if ($Name -and -not $machine.firewall[$Name]) { Write-Error "no rule $Name"; return }
  @($machine.firewall.Keys) | Where-Object { -not $Name -or $_ -eq $Name } | ForEach-Object { [pscustomobject] @{ Name = $_ } }
}
function New-NetFirewallRule([Parameter(Mandatory)] $Name, $DisplayName, $Direction, $Action, $Profile, $Protocol, $LocalPort) {
  if ($machine.firewall[$Name]) { throw "$Name exists" }
  $machine.firewall[$Name] = "$Action $Direction $Protocol $LocalPort $Profile"
  Save-Call New-NetFirewallRule $Name
}
function Remove-NetFirewallRule([Parameter(Mandatory)] $Name) { $machine.firewall.Remove($Name); Save-Call Remove-NetFirewallRule $Name }

function Change-Service($verb, $name, $key, $value) {
  if (-not $machine.services[$name]) { throw "no service $name" }
  $machine.services[$name][$key] = $value
  Save-Call $verb $name
}
function Set-Service([Parameter(Mandatory)] $Name, $StartupType) { Change-Service Set-Service $Name startup $StartupType }
function Start-Service([Parameter(Mandatory)] $Name) { Change-Service Start-Service $Name running $true }
function Restart-Service([Parameter(Mandatory)] $Name) { Change-Service Restart-Service $Name running $true }
function Stop-Service([Parameter(Mandatory)] $Name) { Change-Service Stop-Service $Name running $false }
function Get-Service([Parameter(Mandatory)] $Name) {
  if (Test-Path (Join-Path $env:MACHINE $Name)) { $Name } else { Write-Error "no service $Name" }
}
function Set-ItemProperty([Parameter(Mandatory)] [ValidatePattern('^HKLM:\\')] $Path, $Name, $Value, $Type) {
  $machine.registry["$($Path.Split('\')[-1])/$Name"] = $Value
  Save-Call Set-ItemProperty $Name
}

function Get-WSManInstance([Parameter(Mandatory)] $ResourceURI, [switch] $Enumerate) {
  if ($Enumerate) { $machine.listeners.Values | ForEach-Object { [pscustomobject] $_ } } else { $machine.winrm }
}
function Set-WSManInstance([Parameter(Mandatory)] $ResourceURI, [hashtable] $ValueSet) {
  $target = @{ 'winrm/config/service' = $machine.winrm; 'winrm/config/service/auth' = $machine.winrm.Auth }[$ResourceURI]
  foreach ($key in $ValueSet.Keys) { $target[$key] = $ValueSet[$key] }
  Save-Call Set-WSManInstance $ResourceURI
}
function New-WSManInstance([Parameter(Mandatory)] $ResourceURI, [hashtable] $SelectorSet, [hashtable] $ValueSet) {
  if ($machine.listeners[$SelectorSet.Transport]) { throw 'the listener exists' }
  $machine.listeners[$SelectorSet.Transport] = $SelectorSet + $ValueSet
  Save-Call New-WSManInstance $SelectorSet.Transport
}
function Remove-WSManInstance([Parameter(Mandatory)] $ResourceURI, [hashtable] $SelectorSet) {
  $machine.listeners.Remove($SelectorSet.Transport)
  Save-Call Remove-WSManInstance $SelectorSet.Transport
}
function New-SelfSignedCertificate([Parameter(Mandatory)] [string[]] $DnsName, $CertStoreLocation, [datetime] $NotAfter) {
  Save-Call New-SelfSignedCertificate $DnsName
  @{ Thumbprint = 'SELF-SIGNED' }
}

function Get-CimInstance([Parameter(Mandatory)] [ValidateSet('Win32_ComputerSystem')] $ClassName) {
  @{ PartOfDomain = [bool] $machine.joined; Domain = $machine.joined.domain }
}
function Get-NetAdapter([Parameter()] [switch] $Physical) {
  [pscustomobject] @{ ifIndex = 4; Status = 'Up' }, [pscustomobject] @{ ifIndex = 9; Status = 'Disconnected' }
}
function Set-DnsClientServerAddress([Parameter(Mandatory)] [int[]] $InterfaceIndex, [string[]] $ServerAddresses, [switch] $ResetServerAddresses) {
  $machine.dns = $ServerAddresses
  Save-Call Set-DnsClientServerAddress $InterfaceIndex
}
function Add-Computer([Parameter(Mandatory)] $DomainName, [pscredential] $Credential, $OUPath, [switch] $Force) {
  $password = Reveal $Credential.Password
  if ($machine.joinFails) { throw "The domain refused the password $password" }
  $machine.joined = @{ domain = $DomainName; user = $Credential.UserName; password = $password; ou = $OUPath }
  Save-Call Add-Computer $DomainName
}

function Invoke-WebRequest(
  [Parameter(Mandatory)] $Uri, [Parameter(Mandatory)] [switch] $UseBasicParsing, [Parameter(Mandatory)] $Proxy,
  [pscredential] $ProxyCredential, $OutFile, $TimeoutSec
) {
  [IO.File]::WriteAllText($OutFile, $Uri)
  if ($ProxyCredential) { $machine.proxyLogin = $ProxyCredential.UserName, (Reveal $ProxyCredential.Password) }
  Save-Call download @($Uri, $Proxy)
}
function Get-AuthenticodeSignature([Parameter(Mandatory)] $LiteralPath) {
  @{ Status = if ([IO.File]::ReadAllText($LiteralPath) -match 'unsigned') { 'NotSigned' } else { 'Valid' } }
}
function Start-Process([Parameter(Mandatory)] [ValidateSet('msiexec.exe')] $FilePath, [string] $ArgumentList, [switch] $Wait, [switch] $PassThru) {
  if ($ArgumentList -notmatch '^/i "([^"]+)" /qn /norestart /l\* "([^"]+)"') { throw "bad arguments: $ArgumentList" }
  $file, $log = $Matches[1], $Matches[2]
  $code, $machine.msiCodes = if ($machine.msiCodes) { $machine.msiCodes } else { 0 }
  [IO.File]::WriteAllText($log, "Installation status: $code")
  if ($code -in 0, 3010) {
    $program = 'Octopus Deploy/Tentacle/Tentacle.exe'
    if ([IO.File]::ReadAllText($file) -match 'puppet') {
      $program = 'Puppet Labs/Puppet/bin/puppet.bat'
      $machine.services.puppet = @{ running = $ArgumentList -notmatch 'PUPPET_AGENT_STARTUP_MODE=Manual' }
    }
    $null = New-Item -Force -ItemType File (Join-Path $env:ProgramFiles $program) `
      -Value "#!/bin/sh`nexec '$env:NODE' '$PSScriptRoot/$((Split-Path -LeafBase $program).ToLower()).js' `"`$@`"`n"
    [IO.File]::SetUnixFileMode((Join-Path $env:ProgramFiles $program), 'UserRead, UserWrite, UserExecute')
  }
  Save-Call msiexec $ArgumentList
  @{ ExitCode = $code }
}
