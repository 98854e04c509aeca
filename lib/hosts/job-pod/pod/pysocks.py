"""Warns at the top of a job's output if Ansible has no PySocks, without which WinRM cannot use the tunnel."""

import shutil
import subprocess
from shlex import quote
from typing import Iterator, Tuple

from pod import FILES

WARNING = (
    "[WARNING]: The execution environment has no PySocks, so this job cannot reach Windows nodes. "
    "Add the Python package PySocks to it."
)


def warning_scripts() -> Iterator[Tuple[str, str]]:
    """Wrappers by name, which fail nothing, since the job may be for Linux nodes alone."""
    playbook = shutil.which("ansible-playbook")
    if not playbook or not (FILES / "windows").exists() or has_pysocks(playbook):
        return
    # Only what Ansible's own process prints reaches the job's output.
    for name in ("ansible", "ansible-playbook"):
        program = shutil.which(name)
        if program:
            yield name, f'echo {quote(WARNING)} >&2\nexec {quote(program)} "$@"\n'


def has_pysocks(program: str) -> bool:
    """Asks the Python that the program names, which need not be this one. In doubt, it says yes."""
    with open(program, errors="replace") as file:
        line = file.readline(200)
    if not line.startswith("#!") or "python" not in line:
        return True
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.call([*line[2:].split(), "-c", "import socks"], **quiet) == 0
