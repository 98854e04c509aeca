"""One ssh process for each hop, so that a failure has a name and only the broken part is reopened."""

import json
import re
import shlex
import subprocess
import time
from pathlib import Path
from typing import Callable, List

from pod import CHAIN, PRIVATE, PodError, read_kdc

# Where the last hop's ssh serves SOCKS.
INNER_SOCKET = PRIVATE / "socks.sock"
KDC_SOCKET = PRIVATE / "kdc.sock"
LOGIN_SECONDS = 15
OPTIONS = [
    "BatchMode=yes",
    "IdentitiesOnly=yes",
    "StrictHostKeyChecking=yes",
    f"UserKnownHostsFile={CHAIN / 'known_hosts'}",
    "GlobalKnownHostsFile=/dev/null",
    "CheckHostIP=no",
    # Each byte is encrypted once for every hop, and processors have AES built in.
    "Ciphers=aes128-gcm@openssh.com,aes256-gcm@openssh.com,aes128-ctr,aes256-ctr",
    "ConnectTimeout=10",
    "ServerAliveInterval=4",
    "ServerAliveCountMax=3",
    "ExitOnForwardFailure=yes",
    "StreamLocalBindUnlink=yes",
]


class HopError(PodError):
    def __init__(self, message: str) -> None:
        super().__init__(message)
        # sshd locks out a source that repeats these quickly.
        self.is_rejection = bool(re.search("Permission denied|Host key verification", message))


class Chain:
    def __init__(self) -> None:
        self.hops = json.loads((CHAIN / "hops.json").read_text())
        self.logins: List[subprocess.Popen] = []
        if not self.hops:
            raise PodError("The lab did not exist when this namespace was deployed. Deploy both stacks.")

    def intact_length(self) -> int:
        ended = [index for index, login in enumerate(self.logins) if login.poll() is not None]
        return min(ended, default=len(self.logins))

    def is_up(self) -> bool:
        return self.intact_length() == len(self.hops)

    def mend(self, on_hop: Callable[[str], None]) -> None:
        """Logs in again from the first hop that is gone."""
        self.close_from(self.intact_length())
        for index in range(len(self.logins), len(self.hops)):
            on_hop(self.hops[index]["name"])
            self.log_in(index)

    def close_from(self, index: int) -> None:
        while len(self.logins) > index:
            login = self.logins.pop()
            login.kill()
            login.wait()

    def log_in(self, index: int) -> None:
        control = control_socket(index)
        if control.exists():
            control.unlink()
        seen = len(read_log(index - 1))
        with log_file(index).open("w") as log:
            login = subprocess.Popen(self.command(index), stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.logins.append(login)

        deadline = time.monotonic() + LOGIN_SECONDS
        while login.poll() is None and time.monotonic() < deadline:
            # ssh makes it once it is logged in and its forwards are listening.
            if control.exists():
                return
            time.sleep(0.005)
        self.close_from(index)
        # Why a connection was not made is known only to the hop before.
        reasons = re.findall("open failed: (.*)", read_log(index - 1)[seen:]) or read_log(index).splitlines()
        # After a timeout ssh adds a line that says less.
        reasons = [line.strip() for line in reasons if "UNKNOWN port" not in line]
        raise HopError(f"{self.describe(index)}: {reasons[-1] if reasons else 'no answer'}")

    def command(self, index: int) -> List[str]:
        hop = self.hops[index]
        options = [*OPTIONS, f"HostKeyAlias=hop{index + 1}"]
        if index > 0:
            # Should the hop before be gone, "false" keeps ssh from trying a way of its own.
            before = shlex.quote(str(control_socket(index - 1)))
            options.append(f"ProxyCommand=ssh -F /dev/null -S {before} -o ProxyCommand=false -W '[%h]:%p' hop")
        return [
            *["ssh", "-F", "/dev/null", "-N", "-M", "-S", str(control_socket(index))],
            *[word for option in options for word in ("-o", option)],
            *(forwards() if index == len(self.hops) - 1 else []),
            *["-i", str(CHAIN / hop["key"]), "-l", hop["user"], "-p", str(hop["port"]), "--", hop["address"]],
        ]

    def describe(self, index: int) -> str:
        hop = self.hops[index]
        source = self.hops[index - 1]["name"] if index > 0 else "the pod"
        address = f"[{hop['address']}]" if ":" in hop["address"] else hop["address"]
        return f"The tunnel could not log in to {hop['name']} ({address}:{hop['port']} from {source})"


def forwards() -> List[str]:
    kdc = read_kdc()
    to_kdc = ["-L", f"{KDC_SOCKET}:{kdc['to']['host']}:{kdc['to']['port']}"] if kdc else []
    return ["-D", str(INNER_SOCKET), *to_kdc]


def control_socket(index: int) -> Path:
    return PRIVATE / f"hop{index + 1}.sock"


def log_file(index: int) -> Path:
    return PRIVATE / f"hop{index + 1}.log"


def read_log(index: int) -> str:
    return log_file(index).read_text(errors="replace") if index >= 0 else ""
