"""
The command of the worker container: waits for the tunnel, then becomes its arguments.

Stdin carries the job, and AWX ends a job at the first line of output that is not the runner's JSON.
So this reads and prints nothing unless it fails.
"""

import fcntl
import json
import os
import select
import shutil
import sys
import time

import wrappers
from pod import FAILED, FILES, RUN, SOCKS_SOCKET, UP, WORKER_LOCK, PodError, ensure_account, read_kdc, read_status

TUNNEL_SECONDS = 50
# The tunnel's image may still have to be pulled.
POD_SECONDS = 600


def hold_lock() -> None:
    """The tunnel ends when this is released, which is when the container ends."""
    draft = WORKER_LOCK.with_suffix(".new")
    lock = os.open(draft, os.O_CREAT | os.O_RDWR, 0o644)
    fcntl.flock(lock, fcntl.LOCK_EX)
    os.set_inheritable(lock, True)
    draft.replace(WORKER_LOCK)


def has_input(seconds: float) -> bool:
    return bool(select.select([sys.stdin], [], [], seconds)[0])


def prepare() -> None:
    homes = [os.environ.get("HOME", ""), "/runner", str(RUN)]
    os.environ["HOME"] = next(home for home in homes if os.access(home, os.W_OK))
    ensure_account(os.environ["HOME"])
    wrappers.install()
    if read_kdc():
        os.environ["KRB5_CONFIG"] = str(FILES / "krb5.conf")
    socks = os.environ["HOPLAB_SOCKS"]
    if socks.startswith("/"):
        try:
            os.makedirs(os.path.dirname(socks), exist_ok=True)
            os.symlink(SOCKS_SOCKET, socks)
        except OSError as error:
            raise PodError(f"Cannot make {socks} ({error.strerror}). Put cluster.tunnel.socks under /tmp.") from None


def await_tunnel() -> None:
    deadline = time.monotonic() + POD_SECONDS
    while True:
        state, detail = read_status()
        if state == UP:
            return
        if state == FAILED:
            raise PodError(detail)
        # The job is sent once both containers run.
        if has_input(0):
            deadline = min(deadline, time.monotonic() + TUNNEL_SECONDS)
        if time.monotonic() > deadline:
            raise PodError(f"The tunnel did not open in time. It was still {detail}.")
        time.sleep(0.02)


def fail(explanation: str) -> None:
    """Takes the job first: receptor shows nothing of a container that ended before it could attach."""
    patience = TUNNEL_SECONDS
    while has_input(patience) and os.read(0, 1 << 20):
        patience = 5
    # AWX looks for a reason of its own unless there is a traceback.
    print(json.dumps({"status": "error", "job_explanation": explanation, "result_traceback": explanation}))
    print(json.dumps({"eof": True}))
    sys.exit(1)


def main() -> None:
    try:
        hold_lock()
        prepare()
        await_tunnel()
        # As in the image's own entrypoint, it reaps what the playbook leaves running.
        command = (["dumb-init"] if shutil.which("dumb-init") else []) + sys.argv[1:]
        os.execvp(command[0], command)
    except (PodError, OSError) as error:
        fail(str(error))


main()
