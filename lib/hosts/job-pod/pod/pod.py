"""What a job pod's two containers share. These scripts use only the standard library of Python 3.6."""

import json
import os
import pwd
import sys
from pathlib import Path
from typing import Optional, Tuple

# Not __file__, which has followed the links inside the ConfigMap's volume.
FILES = Path(sys.argv[0]).parent
# The tunnel's container alone mounts these two.
CHAIN = FILES.with_name("chain")
PRIVATE = FILES.with_name("private")
# The worker alone mounts this one.
KEYS = FILES.with_name("keys")
RUN = FILES.with_name("run")

SOCKS_SOCKET = RUN / "socks.sock"
WORKER_LOCK = RUN / "worker.lock"
STATUS = RUN / "status"

OPENING, UP, FAILED = "opening", "up", "failed"


class PodError(Exception):
    """Becomes the job's explanation in AWX."""


def write_status(state: str, detail: str = "") -> None:
    draft = STATUS.with_suffix(".new")
    draft.write_text(json.dumps([state, detail]))
    draft.replace(STATUS)


def read_status() -> Tuple[str, str]:
    try:
        state, detail = json.loads(STATUS.read_text())
        return state, detail
    except FileNotFoundError:
        return OPENING, "starting its container"


def read_kdc() -> Optional[dict]:
    """The pod's port for the KDC and where it leads, if the tenant has Kerberos hosts."""
    file = FILES / "kdc.json"
    return json.loads(file.read_text()) if file.exists() else None


def ensure_account(home: str) -> None:
    """ssh refuses to run for a UID with no passwd entry, and our command replaces the entrypoint that adds one."""
    uid = os.getuid()
    try:
        pwd.getpwuid(uid)
    except KeyError:
        if not os.access("/etc/passwd", os.W_OK):
            raise PodError(
                f"The image has no account for UID {uid}, which ssh needs. "
                "Make its /etc/passwd writable by group 0, as ansible-builder does."
            ) from None
        with open("/etc/passwd", "a") as passwd:
            passwd.write(f"{uid}:x:{uid}:{os.getgid()}::{home}:/bin/sh\n")
    # ssh runs a ProxyCommand with it, and CRI-O's entry names nologin.
    os.environ["SHELL"] = "/bin/sh"
