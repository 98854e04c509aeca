#!/usr/bin/env python3
"""A strict stand-in for the Linux Tentacle, installed as /opt/octopus/tentacle/Tentacle.

Exit codes are the real one's: 1 for a refusal, 2 for an unknown command, 100 for anything else.
"""

import sys

# dpkg would not remove the cache with the package.
sys.dont_write_bytecode = True

import ipaddress
import secrets
import string
from base64 import b64encode
from pathlib import Path
from typing import Callable
from urllib.parse import urlsplit

import certificates
import settings
from command_line import ControlledFailure, Flags, boolean, last, parse_flags
from halibut import Agent
from service import configure_service
from settings import Instance


def create_instance(flags: Flags) -> None:
    path = Path(last(flags, "config") or "Tentacle.config").absolute()
    instance = Instance.create(last(flags, "instance") or settings.DEFAULT_INSTANCE, path)
    instance.set("Octopus.Home", path.parent)
    print(f"Saving instance: {instance.name}")


def install_certificate(instance: Instance, bundle: bytes) -> str:
    thumbprint = certificates.thumbprint_of(certificates.certificate_of(bundle))
    instance.set(settings.CERTIFICATE, b64encode(bundle).decode())
    instance.set(settings.THUMBPRINT, thumbprint)
    return thumbprint


def import_certificate(instance: Instance, flags: Flags) -> None:
    if not last(flags, "from-file"):
        raise ControlledFailure("Please specify the certificate to import.")
    path = Path(last(flags, "from-file"))
    if not path.is_file():
        raise ControlledFailure(f"Certificate '{path}' was not found.")
    thumbprint = install_certificate(instance, certificates.read_pfx(path, last(flags, "pfx-password")))
    print(f"Certificate with thumbprint {thumbprint} imported successfully.")


def new_certificate(instance: Instance, flags: Flags) -> None:
    if "if-blank" in flags and instance.get(settings.CERTIFICATE):
        print("A certificate already exists, no changes will be applied.")
        return
    thumbprint = install_certificate(instance, certificates.generate())
    print(f"A new certificate has been generated and installed. Thumbprint:\n{thumbprint}")


def configure(instance: Instance, flags: Flags) -> None:
    if "reset-trust" in flags:
        instance.set(settings.TRUSTED_SERVERS, "[]")
    for thumbprint in flags.get("trust", []):
        if not thumbprint.strip():
            raise ValueError("A valid thumbprint must be supplied")
        instance.trust(thumbprint.strip(), settings.PASSIVE)
    if "app" in flags:
        folder = Path(last(flags, "app")).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        instance.set("Tentacle.Deployment.ApplicationDirectory", folder)
    if "port" in flags:
        instance.set(settings.PORT, int(last(flags, "port")))
    if "noListen" in flags:
        instance.set(settings.NO_LISTEN, boolean(last(flags, "noListen")))
    if "listenIpAddress" in flags:
        address = last(flags, "listenIpAddress")
        instance.set(settings.LISTEN_IP, "" if address.lower() == "any" else ipaddress.ip_address(address))


def server_comms(instance: Instance, flags: Flags) -> None:
    port = int(last(flags, "port", "10943"))
    trusted = {str(server["Thumbprint"]) for server in instance.servers()}
    if not trusted:
        raise ControlledFailure("Trust must be established with the configure command first.")
    if not last(flags, "thumbprint") and len(trusted) > 1:
        raise ControlledFailure("More than one server is trusted; please provide --thumbprint.")
    thumbprint = last(flags, "thumbprint") or min(trusted)
    style = last(flags, "style").lower()
    if style not in ("tentacleactive", "tentaclepassive"):
        raise ControlledFailure("Please specify a valid communications style, e.g. --style=TentaclePassive")
    if thumbprint not in trusted:
        raise ControlledFailure("No trusted server was found with the supplied thumbprint")
    if style == "tentaclepassive":
        instance.trust(thumbprint, settings.PASSIVE)
    elif not last(flags, "host"):
        raise ControlledFailure("Please provide the server's host name, e.g. --host=OCTOPUS")
    else:
        address = f"https://{last(flags, 'host')}:{port}"
        if urlsplit(address).port != port:
            raise ValueError(f"Invalid URI: {address}")
        instance.trust(thumbprint, settings.ACTIVE, address, subscription_for(instance, thumbprint))
    print("Updated server communications configuration")


def subscription_for(instance: Instance, thumbprint: str) -> object:
    """A subscription lasts as long as the trust in its server."""
    for server in instance.servers():
        if server["Thumbprint"] == thumbprint and server["SubscriptionId"]:
            return server["SubscriptionId"]
    return f"poll://{''.join(secrets.choice(string.ascii_lowercase + string.digits) for _ in range(20))}/"


def polling_proxy(instance: Instance, flags: Flags) -> None:
    enabled = boolean(last(flags, "proxyEnable", "false"))
    if "proxyPort" in flags:
        instance.set(settings.PROXY_PORT, int(last(flags, "proxyPort") or "80"))
    host = urlsplit("//" + last(flags, "proxyHost").split("://")[-1]).hostname if enabled else None
    instance.set(settings.PROXY_HOST, host or "")
    print(f"Using custom proxy at: {host}" if host else "Proxy use is disabled")


def show_thumbprint(instance: Instance, _flags: Flags) -> None:
    print(instance.get(settings.THUMBPRINT), end="")


def agent(instance: Instance, _flags: Flags) -> None:
    if not instance.get(settings.CERTIFICATE):
        new_certificate(instance, {})
    Agent(instance).run()


def on_instance(command: Callable[[Instance, Flags], None]) -> Callable[[Flags], None]:
    return lambda flags: command(Instance.load(last(flags, "instance")), flags)


COMMON_FLAGS = "instance= console noninteractive nologo"
COMMANDS = {
    "create-instance": (create_instance, "config="),
    "import-certificate": (on_instance(import_certificate), "f|from-file= pw|pfx-password="),
    "new-certificate": (on_instance(new_certificate), "b|if-blank"),
    "configure": (on_instance(configure), "reset-trust trust= appdir|app= port= noListen= listenIpAddress="),
    "server-comms": (on_instance(server_comms), "thumbprint= style= host= port="),
    "polling-proxy": (on_instance(polling_proxy), "proxyEnable= proxyHost= proxyPort="),
    "show-thumbprint": (on_instance(show_thumbprint), ""),
    "service": (on_instance(configure_service), "install start stop restart reconfigure"),
    "agent": (on_instance(agent), ""),
    "run": (on_instance(agent), ""),
}


def main(name: str = "agent", *arguments: str) -> int:
    if name not in COMMANDS:
        print(f"Command '{name}' is not supported. Try: {', '.join(COMMANDS)}", file=sys.stderr)
        return 2
    command, known = COMMANDS[name]
    try:
        command(parse_flags(list(arguments), f"{COMMON_FLAGS} {known}"))
    except Exception as error:
        print(error, file=sys.stderr)
        return 1 if isinstance(error, ControlledFailure) else 100
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
