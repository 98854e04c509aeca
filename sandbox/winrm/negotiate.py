"""Who may log in: HTTP Negotiate, with NTLM or Kerberos inside."""

import os
import socket
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import gssapi
import spnego
from gssapi.raw import IOV, IOVBufferType, unwrap_iov, wrap_iov
from spnego._ntlm_raw.crypto import ntowfv1

# pywinrm asks for HTTP, pypsrp for WSMAN or host. Active Directory gives a computer all three.
SERVICES = ("http", "host", "wsman")


class Refused(Exception):
    """A login that cannot go on. Its text is safe to print."""


@dataclass(frozen=True)
class Identity:
    user: str
    mechanism: str
    service: str | None = None


class Login(ABC):
    """One connection's handshake, and afterwards the keys for its messages."""

    identity: Identity | None = None

    @abstractmethod
    def step(self, token: bytes) -> bytes | None:
        """Answers the client's token. The last step sets `identity`."""

    @abstractmethod
    def seal(self, message: bytes) -> tuple[bytes, bytes]:
        """Returns the signature and the encrypted message."""

    @abstractmethod
    def unseal(self, signature: bytes, encrypted: bytes) -> bytes: ...


class NtlmLogin(Login):
    def __init__(self) -> None:
        self.context = spnego.server(protocol="ntlm", options=spnego.NegotiateOptions.use_ntlm)

    def step(self, token: bytes) -> bytes | None:
        answer = self.context.step(token)
        if self.context.complete:
            self.identity = Identity(self.context.client_principal, "ntlm")
        return answer

    def seal(self, message: bytes) -> tuple[bytes, bytes]:
        sealed = self.context.wrap_winrm(message)
        return sealed.header, sealed.data

    def unseal(self, signature: bytes, encrypted: bytes) -> bytes:
        return self.context.unwrap_winrm(signature, encrypted)


class KerberosLogin(Login):
    """Uses GSSAPI directly, because pyspnego's Kerberos needs a module that Debian 13 lacks."""

    def __init__(self, keys: gssapi.Credentials, computer: str, account: str) -> None:
        self.context = gssapi.SecurityContext(creds=keys, usage="accept")
        # Otherwise a bad ticket is reported only by the next call.
        self.context.__DEFER_STEP_ERRORS__ = False
        self.services = {f"{service}/{computer}".lower() for service in SERVICES}
        self.account = account.lower()

    def step(self, token: bytes) -> bytes | None:
        answer = self.context.step(token)
        if self.context.complete:
            user, service = str(self.context.initiator_name), str(self.context.target_name)
            # GSSAPI takes a ticket for any name that the keytab holds.
            if without_realm(service).lower() not in self.services:
                raise Refused(f"the ticket is for {service}")
            if self.account not in (user.lower(), without_realm(user).lower()):
                raise Refused(f"{user} has no access")
            self.identity = Identity(user, "kerberos", service)
        return answer

    def seal(self, message: bytes) -> tuple[bytes, bytes]:
        parts = IOV(IOVBufferType.header, message, IOVBufferType.padding, std_layout=False)
        wrap_iov(self.context, parts, confidential=True)
        return parts[0].value, parts[1].value + (parts[2].value or b"")

    def unseal(self, signature: bytes, encrypted: bytes) -> bytes:
        parts = IOV((IOVBufferType.header, False, signature), encrypted, std_layout=False)
        if not unwrap_iov(self.context, parts).encrypted:
            raise Refused("the message is signed but not encrypted")
        return parts[1].value


def without_realm(principal: str) -> str:
    return principal.partition("@")[0]


def enrol_for_ntlm(computer: str, account: str, password: str) -> None:
    """pyspnego reads accounts from a file. This one is in memory, so even a kill leaves nothing behind."""
    short_name = computer.partition(".")[0]
    # The format with hashes, since the other cannot hold a password with a colon.
    secret = f"1000:{'0' * 32}:{ntowfv1(password).hex()}:[U]:LCT-0"
    spellings = (account, f".\\{account}", f"{short_name}\\{account}")
    descriptor = os.memfd_create("accounts")
    os.write(descriptor, "".join(f"{name}:{secret}\n" for name in spellings).encode())
    os.environ["NTLM_USER_FILE"] = f"/proc/self/fd/{descriptor}"
    # pyspnego would ask DNS for the computer's name at every login.
    socket.getfqdn = lambda name="": computer


def read_keytab(path: Path) -> gssapi.Credentials:
    try:
        # A replay cache would be a file that outlives the listener.
        return gssapi.Credentials(usage="accept", store={"keytab": str(path), "rcache": "none:"})
    except gssapi.exceptions.GSSError as error:
        raise Refused(f"{path} is not a usable keytab: {error}") from error


class Authority:
    """Knows the computer's one account, and its keys if it is in a domain."""

    def __init__(self, computer: str, account: str, password: str, keytab: Path | None) -> None:
        self.computer, self.account = computer, account
        self.keys = read_keytab(keytab) if keytab else None
        enrol_for_ntlm(computer, account, password)

    def begin(self, first_token: bytes) -> Login:
        if first_token.startswith(b"NTLMSSP\0"):
            return NtlmLogin()
        if self.keys is None:
            raise Refused("Kerberos needs a keytab")
        return KerberosLogin(self.keys, self.computer, self.account)
