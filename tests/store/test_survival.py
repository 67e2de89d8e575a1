"""Kills and full disks, real ones."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from stores import catalogue, make_folder, weight

from fonte import Fonte
from fonte.errors import StoreError

KILLS = Path(__file__).parents[2] / "benchmarks" / "kills.py"
IN_OWN_MOUNTS = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=8m none "$0" && "$@"']


def test_kills_lose_nothing():
    run = subprocess.run([sys.executable, KILLS, "--kills", "3", "--seed", "1"], capture_output=True, text=True)
    assert run.stdout.endswith("3 kills, nothing lost\n"), run.stderr


def test_a_full_disk_leaves_the_last_snapshot_answering(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    try:
        mounts = subprocess.run([*IN_OWN_MOUNTS, disk, "true"], capture_output=True).returncode == 0
    except FileNotFoundError:
        mounts = False
    command = [sys.executable, __file__, tmp_path]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    run = subprocess.run([*IN_OWN_MOUNTS, disk, *command] if mounts else command, capture_output=True, env=environment)
    assert run.returncode == 0, run.stderr.decode()


def leave_room(disk, room):
    """Fill a small disk; where none could be mounted, limit the size of files instead."""
    if not disk.is_mount():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY if room is None else room, -1))
        return
    with (disk / "filler").open("wb", buffering=0) as filler:
        with suppress(OSError):
            while room is not None:
                filler.write(bytes(2**16))
        filler.truncate(max(0, filler.tell() - (room or 0)))


def fill_at_each_stage(scratch):
    folder, disk = make_folder(scratch / "company"), scratch / "disk"
    with Fonte(disk / "store") as fonte:
        fonte.ingest(folder)
        (folder / "products.csv").write_text(catalogue(2500, more=400))
        for kilobytes in (0, 80, 400, 1000) if disk.is_mount() else (40, 200):
            fonte.close()
            leave_room(disk, kilobytes * 1024)
            with pytest.raises(StoreError, match="disk is full"):
                fonte.ingest(folder)
            leave_room(disk, 0 if disk.is_mount() else None)
            assert "2400" in weight(fonte)
            assert len(fonte.search("filter")) == 3
        leave_room(disk, None)
        assert not fonte.ingest(folder).skipped
        assert "2500" in weight(fonte)


if __name__ == "__main__":
    fill_at_each_stage(Path(sys.argv[1]))
