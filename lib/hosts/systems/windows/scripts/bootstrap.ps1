# Frozen: any change to this text replaces every running Windows node.
$ErrorActionPreference = 'Stop'
$state = Join-Path $env:ProgramData 'hoplab'
$ssh = Join-Path $env:ProgramData 'ssh'
$log = Join-Path $state 'boot.log'

function Decode($text) { [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($text)) }
function Protect($path, $rights, $more = @()) {
  icacls.exe $path /setowner '*S-1-5-32-544' | Out-Null
  if ($LASTEXITCODE) { throw "could not set the owner of $path" }
  icacls.exe $path /inheritance:r /grant:r "*S-1-5-32-544:$rights" "*S-1-5-18:$rights" @more | Out-Null
  if ($LASTEXITCODE) { throw "could not set the permissions of $path" }
}
function Put($name, $text) {
  $draft = Join-Path $state 'draft'
  [IO.File]::WriteAllText($draft, '')
  Protect $draft 'F'
  [IO.File]::WriteAllText($draft, $text.Trim() + "`n")
  Move-Item -Force $draft (Join-Path $ssh $name)
}

try {
  New-Item -Force -ItemType Directory $state, $ssh, (Join-Path $ssh 'hoplab') | Out-Null
  Protect $state '(OI)(CI)F'
  Protect $ssh '(OI)(CI)F' @('*S-1-5-11:(OI)(CI)RX')
  # An image made from another node brings that node's verdict and keys.
  Remove-Item -Force (Join-Path $state 'boot*'), (Join-Path $ssh 'ssh_host_*'), (Join-Path $ssh 'hoplab\*')
  Set-Content (Join-Path $state 'image') (Decode '@@image@@')

  Put 'ssh_host_ed25519_key' (Decode '@@firstBootPrivateBase64@@')
  Put 'ssh_host_ed25519_key.pub' '@@firstBootPublic@@'
  Put 'hoplab\hoplab.boot' '@@operatorPublic@@'
  # Keys are per account. The stock settings let any administrator's key log in as every administrator.
  Set-Content -Encoding Ascii (Join-Path $ssh 'sshd_config') @(
    'Port @@sshPort@@'
    'HostKey __PROGRAMDATA__/ssh/ssh_host_ed25519_key'
    'AuthorizedKeysFile __PROGRAMDATA__/ssh/hoplab/%u.boot __PROGRAMDATA__/ssh/hoplab/%u.keys'
    'AuthenticationMethods publickey'
    'PasswordAuthentication no'
    'ClientAliveInterval 60'
    'MaxStartups 100:30:200'
    'Subsystem sftp sftp-server.exe'
  )

  if (-not (Get-LocalUser | Where-Object Name -eq 'hoplab')) {
    $bytes = New-Object byte[] 33
    [Security.Cryptography.RandomNumberGenerator]::Create().GetBytes($bytes)
    $password = ConvertTo-SecureString ('aA1-' + [Convert]::ToBase64String($bytes)) -AsPlainText -Force
    New-LocalUser -Name 'hoplab' -Password $password -PasswordNeverExpires -AccountNeverExpires | Out-Null
    Add-LocalGroupMember -SID 'S-1-5-32-544' -Member 'hoplab'
  }

  Get-NetFirewallRule | Where-Object Name -eq 'hoplab-ssh' | ForEach-Object { Remove-NetFirewallRule -Name $_.Name }
  New-NetFirewallRule -Name 'hoplab-ssh' -DisplayName 'hoplab-ssh' -Direction Inbound -Action Allow -Profile Any -Protocol TCP -LocalPort '@@sshPort@@' | Out-Null
  Set-Service -Name sshd -StartupType Automatic
  Restart-Service -Name sshd

  $number = 0
  foreach ($command in '@@bootCommands@@'.Split(' ')) {
    $number++
    if (-not $command) { continue }
    $file = Join-Path $state 'boot-command.ps1'
    Set-Content -Encoding UTF8 $file '$ErrorActionPreference = "Stop"', (Decode $command), '', 'exit $LASTEXITCODE'
    $ErrorActionPreference = 'Continue'
    powershell.exe -NoProfile -NonInteractive -ExecutionPolicy Bypass -File $file 2>&1 |
      ForEach-Object { Add-Content -Encoding UTF8 $log "$_" }
    $ErrorActionPreference = 'Stop'
    if ($LASTEXITCODE) { throw "boot command $number ended with exit code $LASTEXITCODE" }
  }
  Set-Content (Join-Path $state 'booted') ''
} catch {
  Add-Content -Encoding UTF8 $log "$_"
  Set-Content (Join-Path $state 'boot-failed') ''
  exit 1
}
