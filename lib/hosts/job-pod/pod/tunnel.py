"""The command of the tunnel's container: keeps the chain open for as long as the job runs."""

import fcntl
import os
import shutil
import signal
import sys
import time

import relay
from chain import INNER_SOCKET, KDC_SOCKET, Chain, HopError
from pod import FAILED, OPENING, PRIVATE, SOCKS_SOCKET, UP, WORKER_LOCK, PodError
from pod import ensure_account, read_kdc, write_status

# With one more attempt on top, a broken chain is still reported well within a minute.
START_SECONDS = 15
WORKER_START_SECONDS = 60
# sshd adds up to 5 s of penalty for a failed login and locks the source out at 15 s.
REJECTED_PAUSE_SECONDS = 6


def log(line: str) -> None:
    print(time.strftime("%H:%M:%S"), line, flush=True)


def end_with_worker() -> None:
    """A pod ends only when all of its containers have."""
    deadline = time.monotonic() + WORKER_START_SECONDS
    while not WORKER_LOCK.exists() and time.monotonic() < deadline:
        time.sleep(0.2)
    if WORKER_LOCK.exists():
        fcntl.flock(os.open(WORKER_LOCK, os.O_RDONLY), fcntl.LOCK_EX)
    # For a worker whose image comes late, and which would otherwise wait for a job that is never sent.
    write_status(FAILED, "The tunnel ended, because the worker container took too long to start.")
    os.kill(os.getpid(), signal.SIGTERM)


def open_chain(chain: Chain) -> None:
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            return chain.mend(lambda name: write_status(OPENING, f"logging in to {name}"))
        except HopError as error:
            if error.is_rejection or time.monotonic() > deadline:
                raise
            log(str(error))
            time.sleep(2)


def keep_open(chain: Chain) -> None:
    while True:
        while chain.is_up():
            time.sleep(0.1)
        write_status(UP, "reconnecting")
        try:
            chain.mend(lambda name: log(f"Reconnecting to {name}"))
            log("The tunnel is back")
        except HopError as error:
            log(str(error))
            time.sleep(REJECTED_PAUSE_SECONDS if error.is_rejection else 1)


def serve() -> None:
    if not shutil.which("ssh"):
        raise PodError("The tunnel's image has no ssh. Set cluster.tunnel.image to one that has.")
    ensure_account(str(PRIVATE))
    relay.listen(str(SOCKS_SOCKET), INNER_SOCKET)
    socks = os.environ["HOPLAB_SOCKS"]
    if not socks.startswith("/"):
        host, port = socks.split(":")
        relay.listen((host, int(port)), INNER_SOCKET)
    kdc = read_kdc()
    if kdc:
        relay.listen(("127.0.0.1", kdc["port"]), KDC_SOCKET)

    chain = Chain()
    try:
        open_chain(chain)
        write_status(UP)
        log(f"SOCKS5 is ready on {socks}")
        keep_open(chain)
    finally:
        chain.close_from(0)


def main() -> None:
    # Process 1 of a container ignores a signal that has no handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    relay.in_background(end_with_worker)
    try:
        serve()
    except (PodError, OSError) as error:
        log(str(error))
        write_status(FAILED, str(error))
        # Only a pod whose containers all run is given its job, and only then can the worker report this.
        while True:
            time.sleep(1)


main()
