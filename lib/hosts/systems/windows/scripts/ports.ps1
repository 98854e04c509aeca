# Opens the ports of the tenant's rules, and closes those of rules that are gone. The security groups decide who may call.
$unwanted = @(Get-NetFirewallRule | Where-Object Name -like 'hoplab-rule-*' | ForEach-Object Name)
foreach ($entry in $data.ports) {
  $name = "hoplab-rule-$($entry.protocol)-$($entry.range)"
  if ($unwanted -notcontains $name) {
    $null = New-NetFirewallRule -Name $name -DisplayName $name -Direction Inbound -Action Allow `
      -Profile Any -Protocol $entry.protocol -LocalPort $entry.range
  }
  $unwanted = @($unwanted | Where-Object { $_ -ne $name })
}
foreach ($name in $unwanted) { Remove-NetFirewallRule -Name $name }
