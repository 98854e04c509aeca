# Loads each PFX of a JSON list on stdin as a Tentacle does, and prints what .NET finds in it.
using namespace System.Security.Cryptography
using namespace System.Security.Cryptography.X509Certificates

$ErrorActionPreference = 'Stop'
$data = [byte[]](1, 2, 3)
$sha256 = [HashAlgorithmName]::SHA256
$padding = [RSASignaturePadding]::Pkcs1

$found = foreach ($base64 in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
  $certificate = [X509Certificate2]::new([Convert]::FromBase64String($base64), [NullString]::Value)
  $signature = [RSACertificateExtensions]::GetRSAPrivateKey($certificate).SignData($data, $sha256, $padding)
  $subject = @{}
  foreach ($part in $certificate.SubjectName.EnumerateRelativeDistinguishedNames($false)) {
    $subject[$part.GetSingleElementType().Value] = $part.GetSingleElementValue()
  }
  @{
    thumbprint    = $certificate.Thumbprint
    hasPrivateKey = $certificate.HasPrivateKey
    verifies      = [RSACertificateExtensions]::GetRSAPublicKey($certificate).VerifyData($data, $signature, $sha256, $padding)
    subject       = $subject
  }
  $certificate.Dispose()
}
ConvertTo-Json -InputObject @($found) -Depth 3 -Compress -EscapeHandling EscapeNonAscii
