$machineVariables = 'HKLM:\SYSTEM\CurrentControlSet\Control\Session Manager\Environment'
$proxyNames = 'http_proxy', 'https_proxy', 'no_proxy'

# As name=value. There are none in a lab with no proxy.
function Get-ProxyVariables {
  $variables = Get-ItemProperty -Path $machineVariables
  $proxyNames | Where-Object { $variables.$_ } | ForEach-Object { "$_=$($variables.$_)" }
}

# A service gets the machine's variables as they were at boot, and then its own. Returns whether those changed.
function Set-ServiceProxy([string] $name) {
  $key = "HKLM:\SYSTEM\CurrentControlSet\Services\$name"
  $before = @((Get-ItemProperty -Path $key).Environment | Where-Object { $_ })
  $after = @($before | Where-Object { $_.Split('=')[0] -notin $proxyNames }) + @(Get-ProxyVariables)
  if (($before -join "`n") -ceq ($after -join "`n")) { return $false }
  Set-ItemProperty -Path $key -Name Environment -Value ([string[]] $after) -Type MultiString
  $true
}
