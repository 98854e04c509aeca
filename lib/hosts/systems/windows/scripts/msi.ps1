function Save-TrustedFile([string] $url, [string] $file) {
  if ($url -notlike 'https://*') { throw "$url is not an https URL" }
  $proxy = @{}
  if ($data.proxy.server) { $proxy.Proxy = "http://$($data.proxy.server)" }
  if ($data.proxy.password) { $proxy.ProxyCredential = New-Credential $data.proxy.user $data.proxy.password }
  try {
    Invoke-WebRequest -UseBasicParsing -Uri $url -OutFile $file -TimeoutSec 600 @proxy
  } catch {
    throw "the download of $url failed: $($_.Exception.Message)"
  }
  if ($data.sha256) {
    $digest = (Get-FileHash -Algorithm SHA256 -LiteralPath $file).Hash.ToLowerInvariant()
    if ($digest -ne $data.sha256) { throw "$url has the SHA-256 digest $digest, not $($data.sha256), and was not installed" }
    return
  }
  $signature = Get-AuthenticodeSignature -LiteralPath $file
  if ($signature.Status -ne 'Valid') {
    throw "$url has no valid Authenticode signature ($($signature.Status)), and was not installed. If you trust it, put its digest in sha256."
  }
}

function Invoke-Installer([string] $file, [string[]] $properties) {
  $log = "$file.log"
  $arguments = @('/i', "`"$file`"", '/qn', '/norestart', '/l*', "`"$log`"") + $properties
  foreach ($attempt in 1..30) {
    $code = (Start-Process -FilePath msiexec.exe -ArgumentList ($arguments -join ' ') -Wait -PassThru).ExitCode
    # Another installation is running, as is common just after the first boot.
    if ($code -ne 1618) { break }
    Start-Sleep -Seconds 10
  }
  # The last two are successes that ask for a restart.
  if ($code -in 0, 1641, 3010) { return }
  $lines = @()
  if (Test-Path $log) { $lines += Get-Content -Tail 10 $log }
  throw (($lines + "msiexec ended with exit code $code. Its log is $log") -join "`n")
}

# Installs $data.msi, unless $program is there and came from that installer, or is to be kept.
function Install-Msi([string] $name, [string] $program, [string[]] $properties = @()) {
  $record = Join-Path $state "$name.url"
  $origin = "$($data.msi) $($data.sha256)".Trim()
  if ((Test-Path $program) -and ($data.keepInstalled -or (Read-Text $record) -ceq $origin)) { return }
  # In a closed folder, nobody can swap the file once it has been checked.
  New-PrivateFolder $state
  $file = Join-Path $state "$name.msi"
  try {
    Save-TrustedFile $data.msi $file
    Invoke-Installer $file $properties
  } finally {
    Remove-File $file
  }
  if (-not (Test-Path $program)) { throw "$($data.msi) did not install $program" }
  Write-PrivateFile $record $origin
}
