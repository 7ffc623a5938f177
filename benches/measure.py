"""Runs a shell command with its output going to a pipe."""

import subprocess
import tempfile
import time


def shell(command: str) -> bytes:
    """The output of a command in which every stage must succeed."""
    return subprocess.check_output(["bash", "-o", "pipefail", "-c", command])


def seconds(command: str) -> float:
    started = time.perf_counter()
    shell(f"{{ {command}\n}} | cat > /dev/null")
    return time.perf_counter() - started


def megabytes(command: str) -> float:
    """The peak resident memory of the largest process."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["time", "-f", "%M", "-o", report.name, "bash", "-o", "pipefail", "-c", command]
        subprocess.run(timed, stdout=subprocess.DEVNULL, check=True)
        return int(report.read()) / 1024
