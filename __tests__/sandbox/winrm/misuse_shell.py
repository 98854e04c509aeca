"""Takes pywinrm through a shell's life, with a wrong step at each stage, and prints each outcome as JSON."""

import json
import os
import sys
from typing import Callable

import xmltodict
from winrm.exceptions import WSManFaultError
from winrm.protocol import Protocol

SHELL = "http://schemas.microsoft.com/wbem/wsman/1/windows/shell"

url, user = sys.argv[1:]
client = Protocol(url, "ntlm", user, os.environ["WINRM_PASSWORD"], proxy=None)
outcomes: dict[str, str | None] = {}


def attempt(name: str, step: Callable[[], object]) -> None:
    try:
        step()
        outcomes[name] = "accepted"
    except WSManFaultError as fault:
        outcomes[name] = fault.fault_subcode


def send_bare(action: str, resource: str) -> None:
    client.send_message(xmltodict.unparse({"env:Envelope": client.build_wsman_header(action, resource)}))


shell, other_shell = client.open_shell(), client.open_shell()
command = client.run_command(shell, "sort")
attempt("unknown action", lambda: send_bare(f"{SHELL}/Reboot", f"{SHELL}/cmd"))
attempt("unknown resource", lambda: send_bare(f"{SHELL}/Command", f"{SHELL}/bash"))
attempt("bad encoding", lambda: client.run_command(shell, "PowerShell", ["-EncodedCommand", "?"]))
attempt("input", lambda: client.send_command_input(shell, command, "b\n"))
attempt("last input", lambda: client.send_command_input(shell, command, "a\n", end=True))
attempt("input after the last", lambda: client.send_command_input(shell, command, "c\n"))
attempt("output from another shell", lambda: client.get_command_output(other_shell, command))
attempt("terminate", lambda: client.cleanup_command(shell, command))
attempt("output after terminate", lambda: client.get_command_output(shell, command))
attempt("delete", lambda: client.close_shell(shell))
attempt("command after delete", lambda: client.run_command(shell, "sort"))
print(json.dumps(outcomes))
