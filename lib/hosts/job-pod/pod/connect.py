"""ssh's ProxyCommand in a job. It hands the open connection to ssh and ends."""

# Every new connection starts this, and the socket module would double its time.
import _socket
import os
import sys
import time

RECONNECT_SECONDS = 70
# Longer than the tunnel takes to notice a link that has gone silent.
BANNER_SECONDS = 25
NO_AUTHENTICATION = b"\x05\x01\x00"
CONNECT_TO_NAME = b"\x05\x01\x00\x03"


def exchange(proxy: _socket.socket, request: bytes, answer_length: int) -> None:
    proxy.sendall(request)
    if proxy.recv(answer_length, _socket.MSG_WAITALL)[:2] != b"\x05\x00":
        raise OSError("the chain is down")


def reach(path: str, host: str, port: int) -> _socket.socket:
    proxy = _socket.socket(_socket.AF_UNIX)
    proxy.settimeout(RECONNECT_SECONDS)
    proxy.connect(path)
    exchange(proxy, NO_AUTHENTICATION, 2)
    exchange(proxy, CONNECT_TO_NAME + bytes([len(host)]) + host.encode() + port.to_bytes(2, "big"), 10)
    # ssh reports success before it has tried, so only the node's own greeting proves the way.
    proxy.settimeout(BANNER_SECONDS)
    if not proxy.recv(1, _socket.MSG_PEEK):
        raise OSError("the last hop could not or may not connect")
    proxy.setblocking(True)
    return proxy


def reach_across_a_break(path: str, status: str, host: str, port: int) -> _socket.socket:
    before = os.stat(status).st_mtime_ns
    try:
        return reach(path, host, port)
    except OSError:
        time.sleep(0.5)
        if os.stat(status).st_mtime_ns == before:
            raise
    return reach(path, host, port)


def main(path: str, status: str, host: str, port: str) -> None:
    try:
        proxy = reach_across_a_break(path, status, host, int(port))
    except OSError as error:
        sys.exit(f"hoplab: no way to {host}:{port} through the tunnel: {error}")
    descriptor = proxy.fileno().to_bytes(4, sys.byteorder)
    _socket.socket(fileno=1).sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptor)])


main(*sys.argv[1:])
