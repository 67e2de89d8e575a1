"""The servers of `tools/cluster.py`, started as the docs say."""

import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]


@contextmanager
def started(part, *within):
    """The tool's process and its variables. In the end, it must have left no file and no server."""
    command = [*within, sys.executable, ROOT / "tools/cluster.py", part]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as tool:
        try:
            settings = Path(tool.stdout.readline().removeprefix(". ").strip())
            yield tool, dict(word.split("=", 1) for word in shlex.split(settings.read_text()) if "=" in word)
            servers = psutil.Process(tool.pid).children(recursive=True)
        finally:
            tool.send_signal(signal.SIGINT)
    assert (tool.returncode, settings.parent.exists()) == (0, False)
    for server in psutil.wait_procs(servers, timeout=10)[1]:
        with suppress(psutil.NoSuchProcess):
            assert server.status() == psutil.STATUS_ZOMBIE
