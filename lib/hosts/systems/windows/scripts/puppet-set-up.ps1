# In any other mode the installer starts the agent, which would ask for a certificate with no settings.
Install-Msi 'puppet' $puppetPattern @('PUPPET_AGENT_STARTUP_MODE=Manual')
Set-Service -Name puppet -StartupType Manual
Stop-Service -Name puppet

# After the installer, which edits puppet.conf and resets the permissions here.
Write-PrivateFile (Join-Path $confdir 'puppet.conf') $data.settings
Write-PrivateFile (Join-Path $confdir 'csr_attributes.yaml') $data.csrAttributes
Write-PrivateFile (Join-Path $env:ProgramData 'PuppetLabs\facter\facts.d\hoplab.json') $data.facts

$ca = Join-Path $confdir 'ssl\certs\ca.pem'
# Another CA's revocation list would fail every connection.
if ((Read-Text $ca) -cne $data.caBundle) { Remove-File (Join-Path $confdir 'ssl\crl.pem') }
Write-PrivateFile $ca $data.caBundle

$held = @{}
foreach ($kind in @{ certificate = 'certs'; request = 'certificate_requests' }.GetEnumerator()) {
  $pem = Read-Text (Get-OwnPem $kind.Value)
  if ($pem) { $held[$kind.Key] = $pem }
}
Write-Result $held
