"""The ports that jobs use. Unlike ssh's own they stay open during a reconnect, so clients only wait."""

import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Callable, Optional, Tuple, Union

PATIENCE_SECONDS = 60
CHUNK = 1 << 16


def in_background(work: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


def listen(address: Union[str, Tuple[str, int]], inner_path: Path) -> None:
    server = socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET)
    server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    server.bind(address)
    server.listen(1024)
    in_background(accept, server, inner_path)


def accept(server: socket.socket, inner_path: Path) -> None:
    while True:
        try:
            in_background(serve, server.accept()[0], inner_path)
        except (OSError, RuntimeError):
            # Out of descriptors or threads, until some client leaves.
            time.sleep(0.1)


def serve(client: socket.socket, inner_path: Path) -> None:
    with client:
        if client.family == socket.AF_INET:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        inner = connect_inner(inner_path)
        if inner:
            with inner:
                upload = in_background(copy, client, inner)
                copy(inner, client)
                upload.join()


def connect_inner(path: Path) -> Optional[socket.socket]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        inner = socket.socket(socket.AF_UNIX)
        if inner.connect_ex(str(path)) == 0:
            return inner
        inner.close()
        time.sleep(0.1)
    return None


def copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        for data in iter(lambda: source.recv(CHUNK), b""):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
