"""The index of instances, and each one's XML configuration file."""

import json
import os
from pathlib import Path
from typing import Optional
from xml.etree import ElementTree

from command_line import ControlledFailure

# Tests move /etc elsewhere.
ETC = Path(os.environ.get("TENTACLE_ETC", "/etc"))
INSTANCES = ETC / "octopus/Tentacle/Instances"
DEFAULT_INSTANCE = "Tentacle"

TRUSTED_SERVERS = "Tentacle.Communication.TrustedOctopusServers"
CERTIFICATE = "Tentacle.Certificate"
THUMBPRINT = "Tentacle.CertificateThumbprint"
PORT = "Tentacle.Services.PortNumber"
NO_LISTEN = "Tentacle.Services.NoListen"
LISTEN_IP = "Tentacle.Services.ListenIP"
PROXY_HOST = "Octopus.Server.Proxy.ProxyHost"
PROXY_PORT = "Octopus.Server.Proxy.ProxyPort"

PASSIVE, ACTIVE = 1, 2

Server = dict[str, object]


def index_file(name: str) -> Path:
    return INSTANCES / f"{name.replace(' ', '-').lower()}.config"


class Instance:
    def __init__(self, name: str, path: Path) -> None:
        self.name, self.path = name, path
        entries = ElementTree.parse(path).getroot()
        self.values = {entry.attrib["key"]: entry.text or "" for entry in entries}

    @classmethod
    def create(cls, name: str, path: Path) -> "Instance":
        """An existing configuration file is kept as it is."""
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(0o600)
            path.write_text("<octopus-settings/>")
        INSTANCES.mkdir(parents=True, exist_ok=True)
        index_file(name).write_text(json.dumps({"Name": name, "ConfigurationFilePath": str(path)}))
        return cls(name, path)

    @classmethod
    def load(cls, name: str) -> "Instance":
        name = name or DEFAULT_INSTANCE
        if not index_file(name).exists():
            raise ControlledFailure(f"Instance {name} of Tentacle has not been configured on this machine.")
        record = json.loads(index_file(name).read_text())
        return cls(record["Name"], Path(record["ConfigurationFilePath"]))

    def get(self, key: str, default: str = "") -> str:
        return self.values.get(key) or default

    def set(self, key: str, value: object) -> None:
        self.values[key] = str(value)
        root = ElementTree.Element("octopus-settings")
        for name, text in sorted(self.values.items()):
            ElementTree.SubElement(root, "set", key=name).text = text
        ElementTree.indent(root)
        ElementTree.ElementTree(root).write(self.path, encoding="utf-8", xml_declaration=True)

    def servers(self) -> list[Server]:
        return json.loads(self.get(TRUSTED_SERVERS, "[]"))

    def trust(
        self, thumbprint: str, style: int, address: Optional[str] = None, subscription: object = None
    ) -> None:
        """Replaces only the entry with the same thumbprint and address, so one server can have several."""
        others = [
            server
            for server in self.servers()
            if (str(server["Thumbprint"]).upper(), server["Address"]) != (thumbprint.upper(), address)
        ]
        entry = {
            "Thumbprint": thumbprint,
            "CommunicationStyle": style,
            "Address": address,
            "Squid": None,
            "SubscriptionId": subscription,
        }
        self.set(TRUSTED_SERVERS, json.dumps([*others, entry], separators=(",", ":")))
