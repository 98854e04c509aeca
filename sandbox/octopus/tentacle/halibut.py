"""The agent. Signed challenges over plain TCP stand in for Halibut's mutual TLS, as in ../halibut.ts."""

import json
import secrets
import socket
import sys
import threading
import time
from base64 import b64decode, b64encode
from typing import BinaryIO, Optional
from urllib.parse import urlsplit

import certificates
import settings

ANSWER_TIMEOUT = 10
IDLE_TIMEOUT = 60
FAILURES = (OSError, ValueError, KeyError, TypeError)


def send(stream: BinaryIO, message: object) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def receive(stream: BinaryIO) -> dict[str, str]:
    line = stream.readline()
    if not line:
        raise ConnectionError("the server closed the connection")
    return json.loads(line)


def tunnel(stream: BinaryIO, target: str) -> None:
    stream.write(f"CONNECT {target} HTTP/1.0\r\nHost: {target}\r\n\r\n".encode())
    stream.flush()
    status = stream.readline().decode().strip()
    if status.split()[1:2] != ["200"]:
        raise ConnectionError(f"the proxy answered {status}")
    while stream.readline().strip():
        pass


class Agent:
    """Like the real one, it reads its configuration only when it starts."""

    def __init__(self, instance: settings.Instance) -> None:
        self.instance = instance
        self.bundle = b64decode(instance.get(settings.CERTIFICATE))
        self.certificate = b64encode(certificates.certificate_of(self.bundle)).decode()

    def run(self) -> None:
        for server in self.instance.servers():
            if server["CommunicationStyle"] == settings.ACTIVE:
                threading.Thread(target=self.poll, args=(server,), daemon=True).start()
        if self.instance.get(settings.NO_LISTEN) == "True":
            print("The agent will not listen on any port.", flush=True)
            threading.Event().wait()
        address = (self.instance.get(settings.LISTEN_IP), int(self.instance.get(settings.PORT, "10933")))
        with socket.create_server(address) as listener:
            print(f"The agent listens on port {listener.getsockname()[1]}.", flush=True)
            while True:
                threading.Thread(target=self.answer, args=(listener.accept()[0],), daemon=True).start()

    def answer(self, connection: socket.socket) -> None:
        # Halibut ignores case in the inbound trust list, but not when it dials out.
        trusted = [str(server["Thumbprint"]).upper() for server in self.instance.servers()]
        connection.settimeout(ANSWER_TIMEOUT)
        try:
            with connection, connection.makefile("rwb") as stream:
                self.converse(connection, stream, trusted)
        except FAILURES as error:
            print(f"A connection failed: {error}", file=sys.stderr)

    def poll(self, server: dict[str, str]) -> None:
        url = urlsplit(server["Address"])
        proxy = self.instance.get(settings.PROXY_HOST)
        hop = (proxy, int(self.instance.get(settings.PROXY_PORT, "80"))) if proxy else (url.hostname, url.port)
        reported = ""
        while True:
            try:
                with socket.create_connection(hop, ANSWER_TIMEOUT) as connection:
                    with connection.makefile("rwb") as stream:
                        if proxy:
                            tunnel(stream, url.netloc)
                        self.converse(connection, stream, [server["Thumbprint"]], server["SubscriptionId"])
            except FAILURES as error:
                if str(error) != reported:
                    print(f"Polling {url.netloc} failed: {error}", file=sys.stderr)
                reported = str(error)
            time.sleep(1)

    def converse(
        self, connection: socket.socket, stream: BinaryIO, trusted: list[str], subscription: Optional[str] = None
    ) -> None:
        challenge = secrets.token_hex(16)
        send(stream, {"certificate": self.certificate, "challenge": challenge, "subscription": subscription})
        hello = receive(stream)
        theirs = b64decode(hello["certificate"])
        thumbprint = certificates.thumbprint_of(theirs)
        if thumbprint not in trusted:
            raise ConnectionError(f"the server presented the untrusted thumbprint {thumbprint}")
        certificates.verify(theirs, f"server {challenge}", b64decode(receive(stream)["signature"]))
        signature = certificates.sign(self.bundle, f"tentacle {hello['challenge']}")
        send(stream, {"signature": b64encode(signature).decode()})
        # A connection that died in silence must not be waited on for ever.
        connection.settimeout(IDLE_TIMEOUT)
        try:
            while stream.readline():
                send(stream, "healthy")
        except TimeoutError:
            pass
