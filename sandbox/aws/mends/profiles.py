"""Instance profiles on instances."""

from moto.ec2.models.iam_instance_profile import IamInstanceProfileAssociationBackend

from .mend import mend


@mend(IamInstanceProfileAssociationBackend, "replace_iam_instance_profile_association")
def show_new_profile_on_instance(original, backend, *args, **kwargs):
    association = original(backend, *args, **kwargs)
    association.instance.iam_instance_profile = {"Arn": association.iam_instance_profile.arn, "Id": association.association_id}
    return association
