"""ssh's ProxyCommand in a job: connect.py <socket> <host> <port>. It hands the open connection to ssh and ends."""

# Every new connection starts this, and the socket module would double its time.
import _socket
import sys

PATIENCE_SECONDS = 70
NO_AUTHENTICATION = b"\x05\x01\x00"
CONNECT_TO_NAME = b"\x05\x01\x00\x03"


def exchange(proxy: _socket.socket, request: bytes, answer_length: int) -> None:
    proxy.sendall(request)
    if proxy.recv(answer_length, _socket.MSG_WAITALL)[:2] != b"\x05\x00":
        raise OSError("the chain is down")


def main(path: str, host: str, port: str) -> None:
    proxy = _socket.socket(_socket.AF_UNIX)
    proxy.settimeout(PATIENCE_SECONDS)
    try:
        proxy.connect(path)
        exchange(proxy, NO_AUTHENTICATION, 2)
        exchange(proxy, CONNECT_TO_NAME + bytes([len(host)]) + host.encode() + int(port).to_bytes(2, "big"), 10)
    except OSError as error:
        sys.exit(f"hoplab: no way to {host}:{port} through the tunnel: {error}")
    proxy.setblocking(True)
    descriptor = proxy.fileno().to_bytes(4, sys.byteorder)
    _socket.socket(fileno=1).sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptor)])


main(*sys.argv[1:])
