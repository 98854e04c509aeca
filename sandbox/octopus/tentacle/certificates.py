"""Certificates and signatures, through the openssl command. A bundle is a key and a certificate in PEM."""

import base64
import binascii
import hashlib
import os
import subprocess
from pathlib import Path


def openssl(*arguments: str, stdin: bytes = b"", **files: bytes) -> bytes:
    """Each keyword becomes a file in memory, for which {keyword} stands in the arguments."""
    descriptors = {name: os.memfd_create(name) for name in files}
    try:
        for name, content in files.items():
            os.write(descriptors[name], content)
        paths = {name: f"/dev/fd/{descriptor}" for name, descriptor in descriptors.items()}
        result = subprocess.run(
            ["openssl", *(argument.format(**paths) for argument in arguments)],
            input=stdin,
            capture_output=True,
            pass_fds=list(descriptors.values()),
            timeout=60,
        )
    finally:
        for descriptor in descriptors.values():
            os.close(descriptor)
    if result.returncode != 0:
        reason = result.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise ValueError(f"openssl {arguments[0]} failed: {reason}")
    return result.stdout


def generate() -> bytes:
    request = "req -x509 -config /dev/null -newkey rsa:2048 -nodes -days 36500 -keyout -"
    return openssl(*request.split(), "-subj", "/CN=Octopus Tentacle")


def read_pfx(path: Path, password: str) -> bytes:
    """A .pfx file is binary. Any other is base64 with no password, or else binary after all."""
    content = path.read_bytes()
    if path.suffix.lower() != ".pfx":
        try:
            text = b"".join(content.removeprefix(b"\xef\xbb\xbf").split())
            content, password = base64.b64decode(text, validate=True), ""
        except binascii.Error:
            pass
    try:
        secret = f"{password}\n".encode()
        bundle = openssl("pkcs12", "-nodes", "-passin", "file:{secret}", stdin=content, secret=secret)
        modulus = openssl("x509", "-noout", "-modulus", stdin=bundle)
        if b"PRIVATE KEY" not in bundle or openssl("rsa", "-noout", "-modulus", stdin=bundle) != modulus:
            raise ValueError("its RSA private key is missing")
    except ValueError as error:
        raise ValueError(f"Unable to load certificate: {error}") from error
    return bundle


def certificate_of(bundle: bytes) -> bytes:
    return openssl("x509", "-outform", "DER", stdin=bundle)


def thumbprint_of(certificate: bytes) -> str:
    return hashlib.sha1(certificate).hexdigest().upper()


def sign(bundle: bytes, message: str) -> bytes:
    return openssl("dgst", "-sha256", "-sign", "{key}", stdin=message.encode(), key=bundle)


def verify(certificate: bytes, message: str, signature: bytes) -> None:
    key = openssl("x509", "-inform", "DER", "-noout", "-pubkey", stdin=certificate)
    check = "dgst -sha256 -verify {key} -signature {signature}"
    openssl(*check.split(), stdin=message.encode(), key=key, signature=signature)
