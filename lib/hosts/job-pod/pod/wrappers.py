"""Puts ssh, scp and sftp first on PATH. No setting of Ansible's would reach the ssh that `synchronize` starts."""

import os
import shutil
import sys
from shlex import quote

import pysocks
from pod import FILES, KEYS, RUN, SOCKS_SOCKET, STATUS, PodError

BIN = RUN / "bin"
CONFIG = RUN / "ssh_config"

EVERY_HOST = """Host *
  ProxyCommand {connect} %h %p
  ProxyUseFdpass yes
  CheckHostIP no
  UpdateHostKeys no
"""

# ssh keeps an option's first value, so these outrank AWX's and synchronize's "no".
HOST_KEY_CHECKS = f"-o StrictHostKeyChecking=yes -o UserKnownHostsFile={quote(str(FILES / 'known_hosts'))}"

# An inventory's own ProxyCommand outranks the file's, and does not hand over a socket as ours does.
SSH = """own= before=
for word do
  case $before$word in
    -o[Pp]roxy[Cc]ommand*) own=-oProxyUseFdpass=no ;;
  esac
  before=
  [ "$word" = -o ] && before=-o
done
exec {ssh} -F {config} {checks} $own "$@"
"""


def install() -> None:
    ssh = shutil.which("ssh")
    if not ssh:
        raise PodError("The execution environment has no ssh. Use one that has the OpenSSH client.")
    words = (sys.executable, "-IS", FILES / "connect.py", SOCKS_SOCKET, STATUS)
    connect = " ".join(quote(str(word)) for word in words)
    nodes = (FILES / "ssh_config").read_text().replace("{keys}", str(KEYS))
    CONFIG.write_text(nodes + EVERY_HOST.format(connect=connect))

    BIN.mkdir()
    write_script("ssh", SSH.format(ssh=quote(ssh), config=quote(str(CONFIG)), checks=HOST_KEY_CHECKS))
    for name in ("scp", "sftp"):
        program = shutil.which(name)
        if program:
            write_script(name, f'exec {quote(program)} -S {quote(str(BIN / "ssh"))} "$@"\n')
    for name, body in pysocks.warning_scripts():
        write_script(name, body)
    os.environ["PATH"] = f"{BIN}:{os.environ['PATH']}"


def write_script(name: str, body: str) -> None:
    (BIN / name).write_text(f"#!/bin/sh\n{body}")
    (BIN / name).chmod(0o755)
