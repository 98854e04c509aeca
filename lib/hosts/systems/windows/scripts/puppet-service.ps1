$null = Set-ServiceProxy 'puppet'
Set-Service -Name puppet -StartupType Automatic
Start-Service -Name puppet
