"""Runs a store on PostgreSQL and SeaweedFS, and a Ray cluster of two nodes, on loopback until Ctrl-C. Nothing is kept.

python tools/cluster.py [store | ray]    # both, unless one is named
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

LOOPBACK = "127.0.0.1"
START_SECONDS = 120
STORE = """format = 1

[database]
url = "postgresql://fonte:${{FONTE_DATABASE_PASSWORD}}@{FONTE_DATABASE_HOST}/postgres"

[s3]
url = "s3://fonte/store"
endpoint = "{FONTE_S3_ENDPOINT}"
region = "us-east-1"
access_key = "fonte"
secret_key = "${{FONTE_S3_SECRET}}"
"""
# `ray start` either replaces a loopback address with the machine's own, or refuses a second node.
RAY = """
import pathlib, signal, sys
from ray.cluster_utils import Cluster

cluster, node = Cluster(), {"num_cpus": 1, "node_ip_address": sys.argv[1]}
cluster.add_node(**node, gcs_server_port=int(sys.argv[2]), include_dashboard=False, no_monitor=True)
cluster.add_node(**node)
pathlib.Path("up").touch()
signal.pause()
"""
Variables = dict[str, str]


@contextmanager
def postgres(folder: Path) -> Iterator[Variables]:
    packaged = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    programs = Path(program("initdb", "PostgreSQL", *packaged)).resolve().parent
    owner = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    (port,), password = free_ports(1), secrets.token_hex(16)
    if owner:
        shutil.chown(folder, owner)
    place: dict[str, Any] = {"cwd": folder, "user": owner}
    (folder / "password").write_text(password)
    login = ["-Ufonte", "--pwfile=password", "--auth=scram-sha-256"]
    if not succeeds([programs / "initdb", "-Ddata", *login, "-EUTF8", "--no-locale", "-N"], **place):
        sys.exit(f"initdb failed in {folder}. Can {owner or 'you'} write there?")
    address = ["-h", LOOPBACK, "-p", str(port)]
    server = [programs / "postgres", "-Ddata", *address, "-c", "unix_socket_directories="]
    with running(server, lambda: succeeds([programs / "pg_isready", *address]), signal.SIGQUIT, **place):
        yield {"FONTE_DATABASE_HOST": f"{LOOPBACK}:{port}", "FONTE_DATABASE_PASSWORD": password}


@contextmanager
def seaweedfs(folder: Path) -> Iterator[Variables]:
    weed, secret = program("weed", "SeaweedFS"), secrets.token_hex(16)
    flags = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(flags, free_ports(len(flags)), strict=True))
    server = [
        *(weed, "server", "-s3", "-dir=.", f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}", f"-s3.ip.bind={LOOPBACK}"),
        *("-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=1024", "-volume.max=64"),
        *("-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"),
        *(f"-{flag}={port}" for flag, port in ports.items()),
    ]
    keys = {"AWS_ACCESS_KEY_ID": "fonte", "AWS_SECRET_ACCESS_KEY": secret}
    master, filer = (f"-{p}={LOOPBACK}:{ports[f'{p}.port']}.{ports[f'{p}.port.grpc']}" for p in ("master", "filer"))

    def has_bucket() -> bool:
        create = b"s3.bucket.create -name fonte\n"
        return listens(ports["s3.port"]) and succeeds([weed, "shell", master, filer], cwd=folder, input=create)

    with running(server, has_bucket, signal.SIGKILL, cwd=folder, env=os.environ | keys):  # SIGTERM takes half a minute
        yield {"FONTE_S3_ENDPOINT": f"http://{LOOPBACK}:{ports['s3.port']}", "FONTE_S3_SECRET": secret}


@contextmanager
def ray(folder: Path) -> Iterator[Variables]:
    if not find_spec("ray"):
        sys.exit('Ray is not installed: pip install ".[ray]". See docs/cluster.md.')
    (port,), login = free_ports(1), {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    # Without this file in its home, the head asks clouds' metadata services where it is, even with statistics off.
    (folder / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    settings = {
        "HOME": str(folder),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),  # where the encoders are
        "RAY_TMPDIR": str(folder.parent),  # it adds "ray"
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "",  # or it reports that they are off
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this keeps Ray to loopback
    }
    server = [sys.executable, "-c", RAY, LOOPBACK, str(port)]
    with running(server, (folder / "up").exists, signal.SIGKILL, cwd=folder, env=os.environ | settings | login):
        yield {"RAY_ADDRESS": f"{LOOPBACK}:{port}", **login}


# Each gets a folder of its own, and gives the variables by which it is reached.
SERVICES = {"store": [postgres, seaweedfs], "ray": [ray]}


def program(name: str, package: str, *folders: Path) -> str:
    found = shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return found or sys.exit(f"{package} is not installed: there is no {name} on PATH. See docs/cluster.md.")


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        return [held.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def succeeds(command: list[Any], **options: Any) -> bool:
    return subprocess.run(command, capture_output=True, timeout=START_SECONDS, **options).returncode == 0


@contextmanager
def running(command: list[Any], ready: Callable[[], bool], stop: int, *, cwd: Path, **options: Any) -> Iterator[None]:
    """A server in a process group of its own, to which `stop` is sent in the end."""
    log, deadline = cwd / "log", time.monotonic() + START_SECONDS
    with log.open("ab") as output:
        server = subprocess.Popen(command, cwd=cwd, stdout=output, stderr=output, start_new_session=True, **options)
    try:
        while not ready():
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"{command[0]} did not start:\n{log.read_text(errors='replace')[-2000:]}")
            time.sleep(0.1)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, stop)
        server.wait()


def main(parts: set[str]) -> None:
    if parts - set(SERVICES):
        sys.exit(__doc__)
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fonte-cluster-")))
        root.chmod(0o711)  # PostgreSQL may run as another user

        def folder(name: str) -> Path:
            (root / name).mkdir(0o700)
            return root / name

        variables: Variables = {}
        for service in (service for part in sorted(parts) for service in SERVICES[part]):
            variables |= stack.enter_context(service(folder(service.__name__)))
        if "store" in parts:
            variables["FONTE_STORE"] = str(store := folder("store"))
            (store / "store.toml").write_text(STORE.format(**variables))
        (root / "env").touch(0o600)
        (root / "env").write_text("".join(f"export {name}='{value}'\n" for name, value in variables.items()))
        print(
            "The cluster is up. Ctrl-C stops it and deletes its data. To use it in another terminal:", file=sys.stderr
        )
        print(f". {root / 'env'}", flush=True)
        signal.pause()


if __name__ == "__main__":
    main(set(sys.argv[1:] or SERVICES))
