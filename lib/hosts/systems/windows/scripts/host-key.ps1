$keyFile = Join-Path $env:ProgramData 'ssh\ssh_host_ed25519_key'
$privateKey = $data.hostKey.privateKey.Trim() + "`n"
$publicKey = $data.hostKey.publicKey.Trim() + "`n"

if ((Read-Text $keyFile) -cne $privateKey -or (Read-Text "$keyFile.pub") -cne $publicKey) {
  # sshd does without the public half, but drops a key whose halves differ.
  Remove-File "$keyFile.pub"
  Write-PrivateFile $keyFile $privateKey
  Write-PrivateFile "$keyFile.pub" $publicKey
  # This ends only the listener. Each session has a process of its own, and lives on.
  Restart-Service -Name sshd
}
