$tentacle = Join-Path $env:ProgramFiles 'Octopus Deploy\Tentacle\Tentacle.exe'
$tentacleHome = Join-Path $env:SystemDrive 'Octopus\Tentacle'
$applications = Join-Path $env:SystemDrive 'Octopus\Applications'
$config = Join-Path $tentacleHome 'Tentacle.config'
$polling = $data.polling

function Invoke-Tentacle([string] $command, [string[]] $options = @()) {
  Invoke-Program $tentacle (@($command, '--instance=Tentacle') + $options + '--console')
}

function Get-TrustedServers {
  $xml = [xml] (Read-Text $config)
  $setting = $xml.SelectSingleNode('//set[@key="Tentacle.Communication.TrustedOctopusServers"]')
  # Without the brackets, 5.1 emits the list as one item.
  if ($setting -and $setting.InnerText) { (ConvertFrom-Json $setting.InnerText) }
}

Install-Msi 'tentacle' $tentacle
# The configuration holds the private key.
New-PrivateFolder $tentacleHome
$null = Invoke-Tentacle 'create-instance' @("--config=$config")

if (Test-Path $certificateFile) {
  $null = Invoke-Tentacle 'import-certificate' @('-f', $certificateFile)
} else {
  $null = Invoke-Tentacle 'new-certificate' @('--if-blank')
}

$address = $null
if ($polling) { $address = [uri] "https://$($polling.server.host):$($polling.server.port)" }
$options = @("--app=$applications", "--trust=$($data.serverThumbprint)")
# A reset forgets the subscription by which the server knows this node, so it takes a stale entry.
$stale = Get-TrustedServers | Where-Object {
  $_.Thumbprint -cne $data.serverThumbprint -or ($_.Address -and [uri] $_.Address -ne $address)
}
if ($stale) { $options += '--reset-trust' }

$identity = @{}
if ($polling) {
  $null = Invoke-Tentacle 'configure' ($options + '--noListen=True')
  $null = Invoke-Tentacle 'server-comms' @(
    '--style=TentacleActive', "--host=$($polling.server.host)", "--port=$($polling.server.port)"
  )
  $proxy = @('--proxyEnable=false')
  if ($polling.proxy) {
    $proxy = '--proxyEnable=true', "--proxyHost=$($polling.proxy.host)", "--proxyPort=$($polling.proxy.port)"
  }
  $null = Invoke-Tentacle 'polling-proxy' $proxy
  if (Test-FirewallRule 'hoplab-tentacle') { Remove-NetFirewallRule -Name 'hoplab-tentacle' }

  $server = Get-TrustedServers | Where-Object SubscriptionId | Select-Object -First 1
  if (-not $server) { throw "$config holds no subscription" }
  $identity.subscription = $server.SubscriptionId
} else {
  $null = Invoke-Tentacle 'configure' ($options + '--noListen=False' + '--port=10933')
  Open-Port 'hoplab-tentacle' 10933
}

$null = Invoke-Tentacle 'service' @('--install')
$null = Set-ServiceProxy 'OctopusDeploy Tentacle'
# It reads its settings only when it starts. This also starts one that is stopped, and fails if it cannot.
Restart-Service -Name 'OctopusDeploy Tentacle'

$shown = (Invoke-Tentacle 'show-thumbprint') -join "`n"
if ($shown -notmatch '\b[0-9A-F]{40}\b') { throw "Tentacle showed no thumbprint: $shown" }
$identity.thumbprint = $Matches[0].ToUpperInvariant()
Write-Result $identity
