# Stand-ins for Windows's Storage module, to follow windows.ps1. A disk has at most one partition beside the reserved one.
function Need-Disk($number, [switch] $ToWrite) {
  $disk = $machine.disks | Where-Object { $_.Number -eq $number }
  if (-not $disk) { throw "no disk $number" }
  if ($ToWrite -and ($disk.IsOffline -or $disk.IsReadOnly)) { throw "disk $number is offline or read-only" }
  $disk
}
function Need-Partition($disk, $number) {
  if ($number -ne 2) { throw "no data partition $number" }
  (Need-Disk $disk -ToWrite).data
}
function Update-HostStorageCache { }
function Get-Disk { $machine.disks | ForEach-Object { [pscustomobject] $_ } }
function Get-Partition {
  foreach ($disk in $machine.disks | Where-Object { -not $_.IsOffline -and $_.PartitionStyle -eq 'GPT' }) {
    [pscustomobject] @{ DiskNumber = $disk.Number; PartitionNumber = 1; Type = 'Reserved'; Size = 16MB; DriveLetter = [char] 0 }
    if ($disk.data) {
      $letter = if ($disk.data.letter) { [char] $disk.data.letter } else { [char] 0 }
      [pscustomobject] @{ DiskNumber = $disk.Number; PartitionNumber = 2; Type = 'Basic'; Size = $disk.data.size; DriveLetter = $letter }
    }
  }
}
function Get-Volume([Parameter()] $Partition) {
  $partitions = if ($Partition) { $Partition } else { Get-Partition | Where-Object Type -EQ Basic }
  foreach ($each in $partitions) {
    [pscustomobject] @{ DriveLetter = $each.DriveLetter; FileSystem = "$((Need-Disk $each.DiskNumber).data.fileSystem)" }
  }
}
function Set-Disk([Parameter(Mandatory)] $Number, [bool] $IsOffline, [bool] $IsReadOnly) {
  if ($PSBoundParameters.Count -ne 2) { throw 'IsOffline and IsReadOnly are in different parameter sets' }
  foreach ($name in 'IsOffline', 'IsReadOnly') {
    if ($PSBoundParameters.ContainsKey($name)) { (Need-Disk $Number)[$name] = $PSBoundParameters[$name] }
  }
  Save-Call Set-Disk $Number
}
function Initialize-Disk([Parameter(Mandatory)] $Number, [ValidateSet('GPT')] $PartitionStyle) {
  $disk = Need-Disk $Number -ToWrite
  if ($disk.PartitionStyle -ne 'RAW') { throw 'The disk has already been initialized.' }
  $disk.PartitionStyle = $PartitionStyle
  Save-Call Initialize-Disk $Number
}
function New-Partition([Parameter(Mandatory)] $DiskNumber, [Parameter(Mandatory)] [switch] $UseMaximumSize) {
  $disk = Need-Disk $DiskNumber -ToWrite
  if ($disk.data -or $disk.PartitionStyle -eq 'RAW') { throw 'Not enough available capacity' }
  $disk.data = @{ size = $disk.Size - 17MB }
  Save-Call New-Partition $DiskNumber
}
function Format-Volume([Parameter(Mandatory)] $Partition, $FileSystem, [Parameter(Mandatory)] [switch] $Confirm) {
  (Need-Partition $Partition.DiskNumber $Partition.PartitionNumber).fileSystem = $FileSystem
  Save-Call Format-Volume $Partition.DiskNumber
}
function Set-Partition([Parameter(Mandatory)] $DiskNumber, $PartitionNumber, [char] $NewDriveLetter) {
  if ($NewDriveLetter -in (Get-Partition).DriveLetter) { throw 'The requested access path is already in use.' }
  (Need-Partition $DiskNumber $PartitionNumber).letter = "$NewDriveLetter"
  Save-Call Set-Partition $DiskNumber
}
function Remove-PartitionAccessPath([Parameter(Mandatory)] $DiskNumber, $PartitionNumber, $AccessPath) {
  $partition = Need-Partition $DiskNumber $PartitionNumber
  if ($AccessPath -ne "$($partition.letter):\") { throw 'The access path is not valid.' }
  $partition.letter = $null
  Save-Call Remove-PartitionAccessPath $DiskNumber
}
function Get-PartitionSupportedSize([Parameter(Mandatory)] $DiskNumber, $PartitionNumber) {
  @{ SizeMax = (Need-Disk $DiskNumber).Size - 17MB }
}
function Resize-Partition([Parameter(Mandatory)] $DiskNumber, $PartitionNumber, $Size) {
  $partition = Need-Partition $DiskNumber $PartitionNumber
  if ($Size - $partition.size -lt 1MB) { throw 'The size of the extent is less than the minimum of 1MB.' }
  $partition.size = $Size
  Save-Call Resize-Partition $DiskNumber
}
