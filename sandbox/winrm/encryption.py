"""The multipart body that carries an encrypted message: MS-WSMV, section 2.2.9.1."""

import re

from negotiate import Login

PROTOCOL = "application/HTTP-SPNEGO-session-encrypted"
CONTENT_TYPE = f'multipart/encrypted;protocol="{PROTOCOL}";boundary="Encrypted Boundary"'

OPENING = (
    "--Encrypted Boundary\r\n"
    f"\tContent-Type: {PROTOCOL}\r\n"
    "\tOriginalContent: type=application/soap+xml;charset=UTF-8;Length="
).encode()
MIDDLE = b"\r\n--Encrypted Boundary\r\n\tContent-Type: application/octet-stream\r\n"
CLOSING = b"--Encrypted Boundary--\r\n"
BODY = re.compile(
    re.escape(OPENING) + rb"(\d+)" + re.escape(MIDDLE) + rb"(.{4})(.*)" + re.escape(CLOSING), re.DOTALL
)


def is_encrypted(content_type: str) -> bool:
    return content_type.startswith("multipart/encrypted") and PROTOCOL in content_type


def encrypt(login: Login, message: bytes) -> bytes:
    signature, encrypted = login.seal(message)
    payload = len(signature).to_bytes(4, "little") + signature + encrypted
    return OPENING + str(len(message)).encode() + MIDDLE + payload + CLOSING


def decrypt(login: Login, body: bytes) -> bytes:
    parts = BODY.fullmatch(body)
    if not parts:
        raise ValueError("the body is not laid out as an encrypted message")
    signature_size, payload = int.from_bytes(parts[2], "little"), parts[3]
    message = login.unseal(payload[:signature_size], payload[signature_size:])
    if len(message) != int(parts[1]):
        raise ValueError("the message does not have the length that it states")
    return message
