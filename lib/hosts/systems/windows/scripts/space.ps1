$folder = [IO.Path]::GetTempPath()
$file = Join-Path $folder ([IO.Path]::GetRandomFileName())
try {
  [IO.File]::WriteAllBytes($file, (New-Object byte[] 1048576))
  Write-Result @{}
} catch {
  Write-Result @{ failure = "cannot write 1 MB to $($folder): $($_.Exception.GetBaseException().Message)" }
} finally {
  if (Test-Path $file) { Remove-Item $file }
}
