"""Takes one job down AWX's path: transmit, a receptor work unit, process, release.

It runs under in-job-image, so the files that it writes are in memory and end with it. The current folder is the
project. Stdin has the request that drive.ts makes; stdout gets a JSON line per piece of output, then the outcome.
"""

import io
import json
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from types import FrameType
from typing import NotRequired, TypedDict

import ansible_runner
from receptorctl import ReceptorControl

HOME = Path("/var/lib/hoplab-job")
DATA = HOME / "private"
SOCKET = HOME / "receptor.sock"
WORK_TYPE = "kubernetes-runtime-auth"
RECEPTOR_START_SECONDS = 60
RELEASE_SECONDS = 60
JOB_SECONDS = 1800
# AWX waits two hours.
POD_PENDING_TIMEOUT = "3m"


class Request(TypedDict):
    params: dict[str, object]
    cmdline: list[str]
    inventory: dict[str, object]
    pod: dict[str, object]
    kubeconfig: dict[str, object]


class Event(TypedDict):
    stdout: NotRequired[str]


@dataclass
class Outcome:
    status: str = "error"
    explanation: str = ""
    traceback: str = ""


class Interrupted(BaseException):
    """Not an Exception, so that no library's handler swallows it."""


def interrupt(number: int, _frame: FrameType | None) -> None:
    # A second signal must not cut short the release, which deletes the pod.
    for each in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.SIG_IGN)
    raise Interrupted(number)


def report(**message: object) -> None:
    print(json.dumps(message), flush=True)


@contextmanager
def receptor() -> Iterator[ReceptorControl]:
    """A receptor node for this job alone."""
    runtime = dict.fromkeys(("allowruntimeauth", "allowruntimepod", "allowruntimeparams"), True)
    config = [
        {"node": {"id": "awx", "datadir": str(HOME / "units")}},
        {"local-only": None},
        {"control-service": {"service": "control", "filename": str(SOCKET)}},
        {"work-kubernetes": {"worktype": WORK_TYPE, "authmethod": "runtime", **runtime}},
    ]
    config_file, log_file = HOME / "receptor.yml", HOME / "receptor.log"
    config_file.write_text(json.dumps(config))
    with log_file.open("w") as log:
        # In a session of its own it outlives a Ctrl-C, to delete the pod. It never outlives this process.
        command = ["setpriv", "--pdeathsig=KILL", "receptor", "--config", str(config_file)]
        node = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
    try:
        deadline = time.monotonic() + RECEPTOR_START_SECONDS
        while "Initialization complete" not in log_file.read_text():
            if node.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"receptor did not start:\n{log_file.read_text()}")
            time.sleep(0.02)
        yield ReceptorControl(str(SOCKET))
    finally:
        node.kill()
        node.wait()


def transmit(request: Request) -> bytes:
    """The job as the stream that `ansible-runner worker` reads."""
    for name in ("cp", "env", "inventory", "project"):
        (DATA / name).mkdir(parents=True, mode=0o700)
    if "playbook" in request["params"]:
        shutil.copytree(".", DATA / "project", symlinks=True, dirs_exist_ok=True)
    inventory = DATA / "inventory/hosts.json"
    inventory.write_text(json.dumps(request["inventory"]))
    (DATA / "env/cmdline").write_text(shlex.join(request["cmdline"]))
    (DATA / "env/settings").write_text(json.dumps({"suppress_ansible_output": True, "suppress_output_file": True}))
    with (HOME / "stream").open("wb") as stream:
        ansible_runner.run(
            streamer="transmit",
            _output=stream,
            private_data_dir=str(DATA),
            inventory=str(inventory),
            cancel_callback=never,
            **request["params"],
        )
    return (HOME / "stream").read_bytes()


def never() -> bool:
    """Given as cancel_callback, it keeps ansible-runner from taking over the signals."""
    return False


def unit_failure(control: ReceptorControl, unit: str, had_events: bool) -> str:
    """The traceback that AWX shows when the worker gave none."""
    status = control.simple_command(f"work status {unit}")
    if status["StateName"] == "Failed" and not had_events:
        start = max(status["StdoutSize"] - 1000, 0)
        if last_words := control.get_work_results(unit, startpos=start).read().decode(errors="replace"):
            return f"Worker output:\n{last_words}"
    return f"Receptor detail:\n{status['Detail']}" if status["Detail"] else ""


def process(unit: str) -> Outcome:
    """Reports the unit's output as it arrives."""
    outcome = Outcome()
    had_events = False

    def on_event(event: Event) -> bool:
        nonlocal had_events
        had_events = True
        if event.get("stdout"):
            report(output=event["stdout"])
        return False

    def on_status(status: dict[str, str], runner_config: object) -> None:
        if status["status"] == "error":
            outcome.explanation = status.get("job_explanation") or outcome.explanation
            outcome.traceback = status.get("result_traceback") or outcome.traceback

    outcome.status = ansible_runner.run(
        streamer="process",
        quiet=True,
        _input=ReceptorControl(str(SOCKET)).get_work_results(unit),
        private_data_dir=str(DATA),
        event_handler=on_event,
        status_handler=on_status,
        cancel_callback=never,
    ).status
    if outcome.status == "error":
        outcome.explanation = outcome.explanation or "Job terminated due to error"
        outcome.traceback = outcome.traceback or unit_failure(ReceptorControl(str(SOCKET)), unit, had_events)
    return outcome


def run_job(request: Request) -> Outcome:
    payload = transmit(request)
    params = {
        "secret_kube_pod": json.dumps(request["pod"]),
        "secret_kube_config": json.dumps(request["kubeconfig"]),
        "pod_pending_timeout": POD_PENDING_TIMEOUT,
    }
    with receptor() as control:
        unit = control.submit_work(WORK_TYPE, io.BytesIO(payload), params=params)["unitid"]
        try:
            return process(unit)
        finally:
            signal.alarm(RELEASE_SECONDS)
            ReceptorControl(str(SOCKET)).simple_command(f"work release {unit}")


def main() -> None:
    request: Request = json.load(sys.stdin)
    for number in (signal.SIGALRM, signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    signal.alarm(JOB_SECONDS)
    try:
        outcome = run_job(request)
    except Interrupted as signalled:
        timed_out = signalled.args[0] == signal.SIGALRM
        outcome = Outcome("failed", "Job terminated due to timeout") if timed_out else Outcome("canceled")
    except (OSError, RuntimeError) as error:
        outcome = Outcome("error", "Job terminated due to error", str(error))
    report(outcome=asdict(outcome))


if __name__ == "__main__":
    main()
