"""The HTTP side. A login belongs to its connection, and without TLS every message must be encrypted."""

import sys
from base64 import b64decode, b64encode
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socket import socket
from socketserver import ThreadingTCPServer
from ssl import SSLContext

import encryption
import soap
from negotiate import Authority, Login, Refused
from shells import Caller, Shells

# Windows's default for MaxEnvelopeSizekb.
MAX_BODY_BYTES = 500 * 1024


class Rejection(Exception):
    """Ends a request with a bare status. Like Windows, the listener does not tell the client why."""

    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    timeout = 120
    disable_nagle_algorithm = True

    server: "Listener"
    login: Login | None = None
    # What the login has to say in the next reply.
    token: bytes | None = None

    def do_POST(self) -> None:
        try:
            body = self.read_body()
            if self.path.partition("?")[0].lower() != "/wsman":
                raise Rejection(HTTPStatus.NOT_FOUND, "the path is not /wsman")
            self.authenticate()
            if not self.login or not self.login.identity:
                self.reply(HTTPStatus.UNAUTHORIZED)
            elif not body:
                # Clients log in with an empty request, to get the keys for the first real one.
                self.reply(HTTPStatus.OK)
            else:
                self.serve(body, self.login, Caller(self.login.identity, self.client_address[0]))
        except Rejection as rejection:
            print(f"refused {self.client_address[0]}: {rejection}", file=sys.stderr)
            self.close_connection, self.token = True, None
            self.reply(rejection.status)

    def read_body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            raise Rejection(HTTPStatus.LENGTH_REQUIRED, "the request states no length")
        if int(length) > MAX_BODY_BYTES:
            raise Rejection(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the request is too large")
        return self.rfile.read(int(length))

    def authenticate(self) -> None:
        if "Authorization" not in self.headers:
            return
        scheme, _, encoded = self.headers["Authorization"].partition(" ")
        try:
            if scheme.lower() != "negotiate":
                raise Refused("only Negotiate is allowed")
            token = b64decode(encoded, validate=True)
            if not self.login or self.login.identity:
                self.login = self.server.authority.begin(token)
            self.token = self.login.step(token)
        # The libraries meet a malformed token with errors of many kinds.
        except Exception as error:
            raise Rejection(HTTPStatus.UNAUTHORIZED, str(error)) from error

    def serve(self, body: bytes, login: Login, caller: Caller) -> None:
        content_type = self.headers.get("Content-Type", "")
        if encryption.is_encrypted(content_type):
            try:
                message = encryption.decrypt(login, body)
            except Exception as error:
                raise Rejection(HTTPStatus.BAD_REQUEST, f"cannot decrypt: {error}") from error
            status, answer = self.server.shells.answer(message, caller)
            self.reply(status, encryption.encrypt(login, answer), encryption.CONTENT_TYPE)
        elif not content_type.startswith("application/soap+xml"):
            raise Rejection(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "the body is not SOAP")
        elif self.server.tls:
            self.reply(*self.server.shells.answer(body, caller), soap.CONTENT_TYPE)
        else:
            raise Rejection(HTTPStatus.INTERNAL_SERVER_ERROR, "the message is not encrypted")

    def reply(self, status: HTTPStatus, body: bytes = b"", content_type: str | None = None) -> None:
        self.send_response_only(status)
        if self.token:
            self.send_header("WWW-Authenticate", f"Negotiate {b64encode(self.token).decode()}")
            self.token = None
        elif status == HTTPStatus.UNAUTHORIZED:
            self.send_header("WWW-Authenticate", "Negotiate")
        if content_type:
            self.send_header("Content-Type", content_type)
        if self.close_connection:
            self.send_header("Connection", "close")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Listener(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(
        self, address: tuple[str, int], authority: Authority, shells: Shells, tls: SSLContext | None
    ) -> None:
        self.authority, self.shells, self.tls = authority, shells, tls
        super().__init__(address, Connection)

    def get_request(self) -> tuple[socket, tuple[str, int]]:
        client, address = super().get_request()
        if self.tls:
            # The handshake is left to the connection's thread, so that a silent client holds up no other.
            client = self.tls.wrap_socket(client, server_side=True, do_handshake_on_connect=False)
        return client, address

    def handle_error(self, _client: socket, address: tuple[str, int]) -> None:
        print(f"lost {address[0]}: {sys.exception()!r}", file=sys.stderr)
