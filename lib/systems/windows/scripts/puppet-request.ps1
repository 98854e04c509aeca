$puppet = Find-Puppet
foreach ($folder in 'private_keys', 'public_keys', 'certs', 'certificate_requests') {
  Remove-File (Get-OwnPem $folder)
}
$null = Invoke-Program $puppet @('ssl', 'submit_request', '--color=false')

$file = Get-OwnPem 'certificate_requests'
if (-not (Test-Path -LiteralPath $file)) { throw "Puppet saved no request at $file" }
Write-Result @{ request = (Read-Text $file) }
