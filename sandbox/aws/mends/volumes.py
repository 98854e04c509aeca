"""Volumes, and their attachments."""

from moto.ec2.exceptions import EC2ClientError, VolumeInUseError
from moto.ec2.models.elastic_block_store import EBSBackend

from .mend import mend


@mend(EBSBackend, "attach_volume")
def refuse_what_aws_refuses(original, backend, volume_id, instance_id, device, *args, **kwargs):
    volume, instance = backend.get_volume(volume_id), backend.get_instance(instance_id)
    if volume.attachment:
        raise VolumeInUseError(volume_id, volume.attachment.instance.id)
    if volume.zone and volume.zone.name != instance._placement.zone:
        raise EC2ClientError("InvalidVolume.ZoneMismatch", f"The volume '{volume_id}' is in another zone than '{instance_id}'.")
    if device in instance.block_device_mapping:
        raise EC2ClientError("InvalidParameterValue", f"Attachment point {device} is already in use")
    return original(backend, volume_id, instance_id, device, *args, **kwargs)


@mend(EBSBackend, "modify_volume")
def refuse_shrinking(original, backend, volume_id, size=None, *args, **kwargs):
    if size and int(size) < int(backend.get_volume(volume_id).size):
        raise EC2ClientError("InvalidParameterValue", "New size cannot be smaller than existing size")
    return original(backend, volume_id, size, *args, **kwargs)
