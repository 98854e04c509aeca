"""The systemd unit of an instance."""

import os
import re
import shutil
import subprocess
import sys

from command_line import ControlledFailure, Flags
from settings import ETC, Instance

UNIT = """[Unit]
Description=Octopus Deploy: Tentacle deployment agent
After=network.target

[Service]
Type=simple
User=root
ExecStart={program} run --instance={instance} --noninteractive
Restart=always

[Install]
WantedBy=multi-user.target
"""


def systemctl(action: str, unit: str) -> None:
    # The real one, too, only logs a failure here, and exits 0.
    if subprocess.run(["systemctl", action, unit], timeout=120).returncode != 0:
        print(f"Could not {action} the systemd service: {unit}", file=sys.stderr)


def configure_service(instance: Instance, flags: Flags) -> None:
    """The order is fixed, whatever that of the flags: a restart comes before an install."""
    units = ETC / "systemd/system"
    if not shutil.which("systemctl") or not units.is_dir():
        raise ControlledFailure("Could not detect systemd, which is required to run Tentacle as a service.")
    if not os.access(units, os.W_OK):
        raise ControlledFailure("Requires elevated privileges. Please run command as sudo.")
    unit = re.sub(r"\s+", "-", instance.name.replace("/", ""))
    if "restart" in flags:
        systemctl("restart", unit)
    if "stop" in flags or "reconfigure" in flags:
        systemctl("stop", unit)
    if "reconfigure" in flags:
        systemctl("disable", unit)
    if "install" in flags or "reconfigure" in flags:
        path = units / f"{unit}.service"
        path.write_text(UNIT.format(program=os.path.realpath(sys.argv[0]), instance=instance.name))
        path.chmod(0o644)
        systemctl("enable", unit)
    if "start" in flags:
        systemctl("start", unit)
