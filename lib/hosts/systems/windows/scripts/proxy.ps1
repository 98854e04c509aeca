# Neither WinHTTP nor Internet Options has a place for a password.
$null = Invoke-Program netsh.exe @(
  'winhttp', 'set', 'proxy', "proxy-server=$($data.proxy.server)", "bypass-list=$($data.proxy.bypassList)"
)

# Internet Options, for all accounts and for 32-bit programs too. reg.exe makes the keys that are missing.
$internet = 'Microsoft\Windows\CurrentVersion\Internet Settings'
foreach ($view in '/reg:64', '/reg:32') {
  foreach ($name in 'DefaultConnectionSettings', 'SavedLegacySettings') {
    $null = Invoke-Program reg.exe @(
      'add', "HKLM\SOFTWARE\$internet\Connections", '/v', $name, '/t', 'REG_BINARY', '/d', $data.proxy.internetOptions, '/f', $view
    )
  }
}
$null = Invoke-Program reg.exe @(
  'add', "HKLM\SOFTWARE\Policies\$internet", '/v', 'ProxySettingsPerUser', '/t', 'REG_DWORD', '/d', '0', '/f'
)

$variables = @{ http_proxy = $data.proxy.url; https_proxy = $data.proxy.url; no_proxy = $data.proxy.noProxy }
foreach ($name in $variables.Keys) {
  Set-ItemProperty -Path $machineVariables -Name $name -Value $variables[$name] -Type String
}

# A restart may cut a deployment short, so a new neighbour is no reason for one. The digest leaves neighbours out.
$agentsMark = Join-Path $state 'agents.proxy'
$proxyChanged = (Read-Text $agentsMark) -ne $data.proxy.digest
foreach ($name in 'puppet', 'OctopusDeploy Tentacle') {
  $agent = Get-Service -Name $name -ErrorAction SilentlyContinue
  if ($agent -and (Set-ServiceProxy $name) -and $proxyChanged -and $agent.Status -eq 'Running') {
    Restart-Service -Name $name
  }
}
if ($proxyChanged) { Write-PrivateFile $agentsMark $data.proxy.digest }
