$service = Get-Service -Name 'OctopusDeploy Tentacle' -ErrorAction SilentlyContinue
if ($service.Status -eq 'Running') { Write-Result @{} } else { Write-Result @{ failure = 'its service is not running' } }
