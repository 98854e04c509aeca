Write-PrivateFile $certificateFile $data.pfxBase64
