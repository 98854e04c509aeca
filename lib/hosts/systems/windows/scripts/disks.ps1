# Data disks. AWS's drivers for Nitro and for Xen both give the volume's id, less its hyphen, as the serial number.
function Find-Disk($spec) {
  Get-Disk | Where-Object { "$($_.SerialNumber)".Trim() -like "$($spec.volume.id -replace '-')*" }
}

function Find-DataPartition($disk) {
  Get-Partition | Where-Object { $_.DiskNumber -eq $disk.Number -and $_.Type -ne 'Reserved' } |
    Sort-Object Size | Select-Object -Last 1
}

function Get-Letter($partition) {
  "$($partition.DriveLetter)" -replace '[^A-Z]'
}

# An attachment or a new size takes a moment to reach the host.
function Wait-Disk($spec, [int] $seconds) {
  $deadline = (Get-Date).AddSeconds($seconds)
  while ($true) {
    Update-HostStorageCache
    $disk = Find-Disk $spec
    if ($disk -and $disk.Size -ge $spec.sizeGb * 1GB) { return $disk }
    if ((Get-Date) -ge $deadline) {
      throw "The volume $($spec.volume.id) has not appeared with $($spec.sizeGb) GB after $seconds s.`n" +
        'Remedy: see in EC2 that it is attached and has that size, then deploy again'
    }
    Start-Sleep -Milliseconds 500
  }
}

# Each step is skipped once it is done, so a run that was cut off goes on where it stopped.
function Format-BlankDisk($spec, $disk) {
  if ($disk.PartitionStyle -eq 'RAW') { Initialize-Disk -Number $disk.Number -PartitionStyle GPT }
  if (-not (Find-DataPartition $disk)) { $null = New-Partition -DiskNumber $disk.Number -UseMaximumSize }
  $partition = Find-DataPartition $disk
  if (-not (Get-Volume -Partition $partition).FileSystem) {
    $null = Format-Volume -Partition $partition -FileSystem NTFS -Confirm:$false
  }
}

function Mount-DataDisk($spec) {
  $disk = Find-Disk $spec
  if ($spec.isBlank) { Format-BlankDisk $spec $disk }
  $partition = Find-DataPartition $disk
  if (-not $partition -or -not (Get-Volume -Partition $partition).FileSystem) {
    throw "The disk $($spec.name) has no file system to mount. It may hold data, so hoplab does not format it.`n" +
      "Remedy: repair it, or leave out its mount. To erase it, format disk $($disk.Number) on the node"
  }
  $which = @{ DiskNumber = $disk.Number; PartitionNumber = $partition.PartitionNumber }
  if ((Get-Letter $partition) -ne $spec.mount) {
    if (Get-Volume | Where-Object { (Get-Letter $_) -eq $spec.mount }) {
      throw "Another volume has the letter $($spec.mount).`nRemedy: choose another mount for the disk $($spec.name)"
    }
    Set-Partition @which -NewDriveLetter $spec.mount
  }
  # Windows refuses to grow a partition by less than 1 MB.
  $largest = (Get-PartitionSupportedSize @which).SizeMax
  if ($largest - $partition.Size -gt 16MB) { Resize-Partition @which -Size $largest }
}

function Set-DataDisks($specs, [int] $seconds) {
  $letters = @($specs | ForEach-Object { $_.mount } | Where-Object { $_ })
  foreach ($spec in $specs) {
    $disk = Wait-Disk $spec $seconds
    if ($disk.IsOffline) { Set-Disk -Number $disk.Number -IsOffline $false }
    if ($disk.IsReadOnly) { Set-Disk -Number $disk.Number -IsReadOnly $false }
  }
  # Windows hands out letters by itself when a disk comes online, and two disks may swap theirs.
  foreach ($spec in $specs) {
    $partition = Find-DataPartition (Find-Disk $spec)
    $letter = Get-Letter $partition
    if ($letter -ne $spec.mount -and $letter -in $letters) {
      Remove-PartitionAccessPath -DiskNumber $partition.DiskNumber -PartitionNumber $partition.PartitionNumber -AccessPath "$($letter):\"
    }
  }
  foreach ($spec in $specs) { if ($spec.mount) { Mount-DataDisk $spec } }
}

function Disconnect-DataDisk($spec) {
  $disk = Find-Disk $spec
  if ($disk -and -not $disk.IsOffline) { Set-Disk -Number $disk.Number -IsOffline $true }
}

function Get-DataDiskFailure($spec) {
  $disk = Find-Disk $spec
  if (-not $disk) { return "the volume $($spec.volume.id) is not attached" }
  if (-not $spec.mount) { return '' }
  if ($disk.IsOffline -or (Get-Letter (Find-DataPartition $disk)) -ne $spec.mount) {
    return "the volume $($spec.volume.id) is not mounted at $($spec.mount):"
  }
  if ($disk.IsReadOnly) { return "$($spec.mount): is read-only" }
  ''
}
