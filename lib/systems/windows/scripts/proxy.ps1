# WinHTTP has no place for a password.
$null = Invoke-Program netsh.exe @(
  'winhttp', 'set', 'proxy', "proxy-server=$($data.proxy.server)", "bypass-list=$($data.proxy.bypassList)"
)

$variables = @{ http_proxy = $data.proxy.url; https_proxy = $data.proxy.url; no_proxy = $data.proxy.noProxy }
foreach ($name in $variables.Keys) {
  Set-ItemProperty -Path 'HKLM:\SYSTEM\CurrentControlSet\Control\Session Manager\Environment' `
    -Name $name -Value $variables[$name] -Type String
}
