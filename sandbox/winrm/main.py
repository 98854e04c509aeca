#!/usr/bin/env python3
"""A strict stand-in for a Windows node's WinRM listener. It checks who calls, and runs nothing.

The account's password comes from the variable WINRM_PASSWORD.
"""

import sys

# It runs from the checkout, which should stay clean.
sys.dont_write_bytecode = True

import os
import signal
import ssl
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from listener import Listener
from negotiate import Authority, Refused
from shells import Shells


def endpoint(text: str) -> tuple[str, int]:
    address, _, port = text.rpartition(":")
    if not address or not port.isdecimal() or int(port) > 65535:
        raise ArgumentTypeError(f"'{text}' is not address:port")
    return address, int(port)


def parse_arguments() -> Namespace:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--name", required=True, help="the computer's full DNS name")
    parser.add_argument("--listen", required=True, type=endpoint, help="address:port; port 0 picks one")
    parser.add_argument("--user", required=True, help="the one account that may log in")
    parser.add_argument("--keytab", type=Path, help="the computer's keys; turns Kerberos on")
    parser.add_argument("--certificate", type=Path, help="a key and certificate in PEM; serves HTTPS instead")
    parser.add_argument("--log", type=Path, help="gets a line of JSON for each command")
    arguments = parser.parse_args()
    if not os.environ.get("WINRM_PASSWORD"):
        parser.error("set WINRM_PASSWORD to the account's password")
    return arguments


def tls_context(certificate: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    return context


def main() -> None:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        listener = Listener(
            arguments.listen,
            Authority(arguments.name, arguments.user, os.environ["WINRM_PASSWORD"], arguments.keytab),
            Shells(arguments.name, arguments.log),
            tls_context(arguments.certificate) if arguments.certificate else None,
        )
    except (OSError, Refused) as error:
        sys.exit(f"Cannot start the listener: {error}")
    with listener:
        address, port = listener.server_address
        print(f"listening on {address}:{port}", flush=True)
        listener.serve_forever()


if __name__ == "__main__":
    main()
