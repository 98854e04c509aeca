"""Security group rules."""

from moto.ec2.exceptions import InvalidPermissionNotFoundError, InvalidSecurityGroupRuleIdNotFoundError
from moto.ec2.models.security_groups import SecurityGroup, SecurityGroupBackend, SecurityGroupRule

from .mend import mend


@mend(SecurityGroupRule, "__init__")
def keep_prefix_list_description(original, rule, *args, **kwargs):
    original(rule, *args, **kwargs)
    rule.prefix_list = kwargs.get("prefix_list_id") or (args[7] if len(args) > 7 else None)


@mend(SecurityGroup, "_flattened_rules")
def show_prefix_list_description(original, group, rules):
    views = original(group, rules)
    for view in views:
        ports = (view.ip_protocol, view.from_port, view.to_port)
        view.prefix_list_ids[:] = [
            rule.prefix_list
            for rule in rules
            if rule.prefix_list and (rule.ip_protocol, rule.from_port, rule.to_port) == ports
        ]
    return views


@mend(SecurityGroupBackend, "revoke_security_group_egress")
@mend(SecurityGroupBackend, "revoke_security_group_ingress")
def name_unknown_rule_id(original, backend, *args, **kwargs):
    """The provider passes over this code when two groups that are being deleted revoke the same rule."""
    try:
        return original(backend, *args, **kwargs)
    except InvalidPermissionNotFoundError:
        ids = kwargs.get("security_rule_ids")
        if not ids:
            raise
        raise InvalidSecurityGroupRuleIdNotFoundError(", ".join(ids)) from None
