"""Runs `ver` with pywinrm, using GSSAPI for the message encryption that Debian's pykerberos lacks."""

import os
import sys
from base64 import b64decode, b64encode

import gssapi
import requests
from gssapi.raw import IOV, IOVBufferType, acquire_cred_with_password, unwrap_iov, wrap_iov
from winrm.encryption import Encryption
from winrm.protocol import Protocol

url, user, computer = sys.argv[1:]
principal = gssapi.Name(user, gssapi.NameType.user)
login = acquire_cred_with_password(principal, os.environ["WINRM_PASSWORD"].encode())
context = gssapi.SecurityContext(
    name=gssapi.Name(f"WSMAN@{computer}", gssapi.NameType.hostbased_service),
    creds=gssapi.Credentials(login.creds),
    usage="initiate",
)


class TicketKeys(requests.auth.AuthBase):
    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        return request

    def wrap_winrm(self, _host: str, message: bytes) -> tuple[bytes, bytes]:
        parts = IOV(IOVBufferType.header, message, std_layout=False)
        wrap_iov(context, parts)
        return parts[1].value, parts[0].value

    def unwrap_winrm(self, _host: str, encrypted: bytes, signature: bytes) -> bytes:
        parts = IOV((IOVBufferType.header, False, signature), encrypted, std_layout=False)
        unwrap_iov(context, parts)
        return parts[1].value


session = requests.Session()
session.auth, session.trust_env = TicketKeys(), False
ticket = b64encode(context.step()).decode()
welcome = session.post(url, headers={"Authorization": f"Negotiate {ticket}"}, timeout=10)
context.step(b64decode(welcome.headers["WWW-Authenticate"].removeprefix("Negotiate ")))

client = Protocol(url, "kerberos")
client.transport.session, client.transport.encryption = session, Encryption(session, "kerberos")
shell = client.open_shell()
stdout, _, _ = client.get_command_output(shell, client.run_command(shell, "ver"))
sys.stdout.buffer.write(stdout)
