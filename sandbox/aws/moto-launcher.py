"""Serves moto 5.1.22 with the faults mended that Terraform or the sandbox would trip over.

Usage: moto-launcher.py <address> <port>. docs/sandbox.md lists the mends.
"""

import io
import ipaddress
import itertools
import json
import logging
import re
import sys
import threading
from pathlib import Path

from moto.core.utils import utcnow
from moto.ec2.exceptions import EC2ClientError
from moto.ec2.models import amis, ec2_backends, elastic_network_interfaces
from moto.ec2.models.instances import Instance, InstanceBackend
from moto.ec2.models.security_groups import SecurityGroup, SecurityGroupRule
from moto.ec2.models.subnets import Subnet
from moto.ec2.models.vpcs import VPCBackend
from moto.ec2.responses.amis import AmisResponse
from moto.ec2.responses.instances import InstanceResponse
from moto.ec2.responses.tags import TagResponse
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from moto.route53.exceptions import ResourceRecordAlreadyExists
from moto.route53.models import ChangeList, Route53Backend
from werkzeug.serving import run_simple
from werkzeug.wrappers import Request, Response


def mend(owner, name):
    """Replaces a method. The replacement gets the original as its first argument."""

    def install(replacement):
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **kwargs: replacement(original, *args, **kwargs))

    return install


# Images


@mend(amis.AmiBackend, "_load_amis")
def load_catalogue(_original, backend):
    for image in json.loads(Path(__file__).with_name("images.json").read_text()):
        defaults = {"architecture": "x86_64", "root_device_name": "/dev/xvda", **image}
        backend.amis[image["ami_id"]] = amis.Ami(
            backend,
            public=True,
            virtualization_type="hvm",
            root_device_type="ebs",
            region_name=f"{backend.region_name}a",
            **defaults,
        )


@mend(AmisResponse, "register_image")
def register_with_attributes(original, response):
    result = original(response)
    image = response.ec2_backend.amis[result.result["ImageId"]]
    image.architecture = response._get_param("Architecture", "x86_64")
    image.root_device_name = response._get_param("RootDeviceName", "/dev/xvda")
    image.virtualization_type = response._get_param("VirtualizationType", "hvm")
    image.root_device_type = "ebs"
    # A public image's location is "<owner>/<name>". Giving one stands in for that owner publishing it.
    if owner := re.match(r"(\d{12})/", response._get_param("ImageLocation", "")):
        image.owner_id = owner[1]
        image.launch_permissions.append({"Group": "all"})
    return result


# Addresses

PUBLIC_ADDRESSES = [str(address) for address in ipaddress.ip_network("203.0.113.0/24").hosts()]
public_address_cycle = itertools.cycle(PUBLIC_ADDRESSES)


@mend(elastic_network_interfaces, "random_public_ip")
def free_public_address(_original):
    backends = [backend for account in ec2_backends.values() for backend in account.values()]
    taken = {interface.public_ip for backend in backends for interface in backend.enis.values()}
    for address in itertools.islice(public_address_cycle, len(PUBLIC_ADDRESSES)):
        if address not in taken:
            return address
    raise EC2ClientError("AddressLimitExceeded", "The sandbox has no public address left.")


@mend(Subnet, "request_ip")
def refuse_as_aws_does(original, subnet, ip, instance):
    address = ipaddress.ip_address(ip)
    if address not in subnet.cidr or address < subnet.cidr[4] or address == subnet.cidr[-1]:
        raise EC2ClientError("InvalidParameterValue", f"Address {ip} is reserved or outside {subnet.cidr}.")
    if ip in subnet._subnet_ips:
        raise EC2ClientError("InvalidIPAddress.InUse", f"Address {ip} is in use.")
    original(subnet, ip, instance)


# Instances


@mend(Instance, "prep_nics")
def own_primary_interface(original, instance, specs, **kwargs):
    original(instance, specs, **kwargs)
    instance.security_groups = list(instance.nics[0]._group_set)
    if not any("NetworkInterfaceId" in spec or "DeleteOnTermination" in spec for spec in specs):
        instance.nics[0].delete_on_termination = True


@mend(InstanceBackend, "modify_instance_security_groups")
def change_interface_groups_too(original, backend, instance_id, new_group_id_list):
    instance = original(backend, instance_id, new_group_id_list)
    instance.nics[0]._group_set = list(instance.security_groups)
    return instance


@mend(Instance, "terminate")
def release_address(original, instance):
    if instance.state == "terminated":
        return instance.instance_state
    previous = original(instance)
    while instance._private_ips:
        instance.nics[0].subnet.del_subnet_ip(instance._private_ips.pop())
    return previous


@mend(Instance, "start")
def renew_launch_time(original, instance):
    if instance.state == "running":
        return instance.instance_state
    instance.launch_time = utcnow()
    return original(instance)


@mend(InstanceResponse, "_parse_block_device_mapping")
def read_encrypted_flag(original, response):
    mappings = original(response)
    for mapping, asked in zip(mappings, response._get_param("BlockDeviceMappings", [])):
        mapping["Ebs"]["Encrypted"] = asked.get("Ebs", {}).get("Encrypted", False)
    return mappings


# Security groups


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


# Leftovers


@mend(VPCBackend, "delete_vpc")
def delete_default_acl_too(original, backend, vpc_id):
    vpc = original(backend, vpc_id)
    backend.network_acls = {key: acl for key, acl in backend.network_acls.items() if acl.vpc_id != vpc_id}
    return vpc


@mend(TagResponse, "describe_tags")
def forget_deleted_resources(original, response):
    backend = response.ec2_backend
    existing = {
        "eni": backend.enis,
        "igw": backend.internet_gateways,
        "rtb": backend.route_tables,
        "sg": {key for groups in backend.groups.values() for key in groups},
        "subnet": {key for subnets in backend.subnets.values() for key in subnets},
        "vol": backend.volumes,
        "vpc": backend.vpcs,
    }
    for resource in list(backend.tags):
        kind = resource.split("-")[0]
        if kind in existing and resource not in existing[kind]:
            del backend.tags[resource]
    return original(response)


# The server


# Records


@mend(ChangeList, "__contains__")
def ignore_journal(_original, _journal, _change):
    return False


@mend(Route53Backend, "change_resource_record_sets")
def refuse_only_live_duplicates(original, backend, zone_id, changes):
    live = {(each.name.strip("."), each.type_) for each in backend.get_hosted_zone(zone_id).rrsets}
    for change in changes:
        name, kind = change["ResourceRecordSet"]["Name"].strip("."), change["ResourceRecordSet"]["Type"]
        if change["Action"] == "DELETE":
            live.discard((name, kind))
        elif change["Action"] == "CREATE" and (name, kind) in live:
            raise ResourceRecordAlreadyExists(name=f"{name}.", _type=kind)
    return original(backend, zone_id, changes)


class Server:
    """Takes one request at a time, as moto is not safe in threads, and counts those that may change something."""

    def __init__(self):
        self.moto = DomainDispatcherApplication(create_backend_app)
        self.lock = threading.Lock()
        self.changes = 0
        self.regions = set()
        self.answers = {}

    def __call__(self, environ, start_response):
        request = Request(environ)
        if request.path == "/sandbox/changes":
            body = json.dumps({"count": self.changes, "regions": sorted(self.regions)})
            return Response(body)(environ, start_response)
        body = request.get_data()
        environ["wsgi.input"] = io.BytesIO(body)
        with self.lock:
            # A busy SDK can lose an answer and call again, which must not make the change twice.
            call = request.headers.get("amz-sdk-invocation-id")
            if call in self.answers:
                return self.answers[call](environ, start_response)
            response = Response.from_app(self.moto, environ, buffered=True)
            if request.method != "GET" and not re.search(rb"(^|&)Action=(Describe|Get|List)", body):
                if scope := re.search(r"/([a-z0-9-]+)/ec2/aws4_request", request.headers.get("Authorization", "")):
                    self.regions.add(scope[1])
                self.changes += 1
                if call and response.status_code < 300:
                    self.answers[call] = response
        return response(environ, start_response)


if __name__ == "__main__":
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    run_simple(sys.argv[1], int(sys.argv[2]), Server(), threaded=True)
