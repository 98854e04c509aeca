# By this description, a later run knows the account that it may disable.
$mark = 'Tenant administrator, managed by hoplab'
$keysFolder = Join-Path $env:ProgramData 'ssh\hoplab'
$password = ConvertTo-SecureString $data.password -AsPlainText -Force

if (Get-LocalUser | Where-Object Name -eq $data.user) {
  Set-LocalUser -Name $data.user -Password $password -Description $mark -PasswordNeverExpires $true
  Enable-LocalUser -Name $data.user
} else {
  $null = New-LocalUser -Name $data.user -Password $password -Description $mark -PasswordNeverExpires -AccountNeverExpires
}

# Listing the group first would fail on any member whose domain is out of reach.
try {
  Add-LocalGroupMember -SID $administrators -Member "$env:COMPUTERNAME\$($data.user)"
} catch {
  if ($_.FullyQualifiedErrorId -notlike 'MemberExists*') { throw }
}

$keys = @{ "$($data.operator).keys" = $data.operatorKeys; "$($data.user).keys" = $data.userKeys }
foreach ($name in $keys.Keys) {
  Write-PrivateFile (Join-Path $keysFolder $name) (-join @($keys[$name] | ForEach-Object { $_.Trim() + "`n" }))
}

Get-ChildItem $keysFolder -Filter '*.keys' |
  Where-Object { -not $keys.ContainsKey($_.Name) } |
  ForEach-Object { Remove-File $_.FullName }
Get-LocalUser |
  Where-Object { $_.Description -eq $mark -and $_.Name -ne $data.user } |
  ForEach-Object { Disable-LocalUser -Name $_.Name }
