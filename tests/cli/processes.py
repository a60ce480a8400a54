"""Looks at the processes that a test started."""

import time
from pathlib import Path


def wait_for(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"still waiting after {seconds} s")
        time.sleep(0.02)
    return value


def status_of(pid):
    """The fields of /proc/PID/status; none if the process is gone."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines()
    except OSError:
        return {}
    return {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}


def children_of(pid):
    pids = (int(path.name) for path in Path("/proc").glob("[0-9]*"))
    return [other for other in pids if status_of(other).get("PPid") == str(pid)]


def is_running(pid):
    return status_of(pid).get("State", "Z")[0] not in "ZX"


def resident_kib(pid):
    return int(status_of(pid)["VmRSS"].split()[0])
