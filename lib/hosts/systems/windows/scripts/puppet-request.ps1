$puppet = Find-Puppet
foreach ($folder in 'private_keys', 'public_keys', 'certs', 'certificate_requests') {
  Remove-File (Get-OwnPem $folder)
}
$null = Invoke-Program $puppet @('ssl', 'submit_request', '--color=false', '--waitforcert', '0')

# A CA that signs by itself leaves no request behind.
Write-Result @{ request = "$(Read-Text (Get-OwnPem 'certificate_requests'))" }
