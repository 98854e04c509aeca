# Without this, a local administrator who logs in over the network gets a plain user's rights.
Set-ItemProperty -Path 'HKLM:\SOFTWARE\Microsoft\Windows\CurrentVersion\Policies\System' `
  -Name LocalAccountTokenFilterPolicy -Value 1 -Type DWord
Set-Service -Name WinRM -StartupType Automatic
Start-Service -Name WinRM

# Only 'true' is written over, since WinRM refuses some writes while the network is public. It refuses all writes
# to a value under group policy, which has the attribute Source.
function Test-TurnedOn($parent, [string] $name) {
  $setting = $parent.SelectSingleNode(".//*[local-name()='$name']")
  $setting.InnerText -eq 'true' -and $setting.GetAttribute('Source') -ne 'GPO'
}
$service = Get-WSManInstance -ResourceURI 'winrm/config/service'
if (Test-TurnedOn $service 'AllowUnencrypted') {
  $null = Set-WSManInstance -ResourceURI 'winrm/config/service' -ValueSet @{ AllowUnencrypted = 'false' }
}
if (Test-TurnedOn $service 'Basic') {
  $null = Set-WSManInstance -ResourceURI 'winrm/config/service/auth' -ValueSet @{ Basic = 'false' }
}

$listener = 'winrm/config/listener'
$listeners = @(Get-WSManInstance -ResourceURI $listener -Enumerate)
if (-not ($listeners | Where-Object Transport -eq 'HTTP')) {
  $null = New-WSManInstance -ResourceURI $listener -SelectorSet @{ Address = '*'; Transport = 'HTTP' } `
    -ValueSet @{ Port = '5985' }
}

# The first name becomes the common name, which has room for 64 characters.
$names = $data.fqdn, $env:COMPUTERNAME
if ($data.fqdn.Length -gt 64) { $names = $env:COMPUTERNAME, $data.fqdn }
$https = @{ Address = '*'; Transport = 'HTTPS' }
$current = $listeners | Where-Object { $_.Transport -eq 'HTTPS' -and $_.Address -eq '*' }
if ($current.Hostname -ne $names[0]) {
  $certificate = New-SelfSignedCertificate -DnsName $names -CertStoreLocation 'Cert:\LocalMachine\My' `
    -NotAfter (Get-Date).AddYears(10)
  if ($current) { Remove-WSManInstance -ResourceURI $listener -SelectorSet $https }
  $null = New-WSManInstance -ResourceURI $listener -SelectorSet $https `
    -ValueSet @{ Port = '5986'; Hostname = $names[0]; CertificateThumbprint = $certificate.Thumbprint }
}

Open-Port 'hoplab-winrm-http' 5985
Open-Port 'hoplab-winrm-https' 5986
