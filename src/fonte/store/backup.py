"""A store as one ZIP file, and back."""

import json
import os
import re
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from fonte.domain.live import now
from fonte.errors import StoreError, UsageError
from fonte.store.index import Index, check_format, write_lock
from fonte.store.place import INDEX_FILE, STATE_FILE, Embedded, is_shared
from fonte.store.state import State

_MANIFEST = "fonte-backup.json"
_MEMBER = re.compile(r"(index|state)\.sqlite|originals/[0-9a-f]{64}|search(/\w[\w.-]*)+", re.ASCII)
_CONTENTS = ("originals", "search", "parsed", STATE_FILE, INDEX_FILE)  # the index last: with it, the store exists
_WAIT_SECONDS = 600  # for a clean-up


def backup(index: Index, target: Path, *, force: bool = False) -> None:
    """The last published snapshot and the state. Questions and an ingest may run meanwhile."""
    _refuse_shared(index.path, "back up its two schemas with pg_dump, and then copy its folder in the bucket")
    if "folder" not in index.meta():
        raise StoreError(f"No ingest into {index.path} has finished yet, so there is nothing to back up.")
    if target.is_dir() or not target.parent.is_dir():
        raise UsageError(f"{target} should name a file in a folder that exists.")
    if target.exists() and not force:
        raise UsageError(f"{target} exists. Name another file, or pass --force to replace it.")
    try:
        with index.keeping(_WAIT_SECONDS), tempfile.TemporaryDirectory(prefix=".fonte-", dir=target.parent) as scratch:
            draft = Path(scratch, "backup.zip")
            draft.touch(0o600)  # it holds every restricted source
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                _pack(index, archive, Path(scratch))
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(target)
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"The backup failed, and {target} is as it was: {error}.") from error


def _refuse_shared(store: Path, instead: str) -> None:
    if is_shared(store):
        raise UsageError(f"{store} is a shared store, which no ZIP file holds: {instead}. See docs/cluster.md.")


def _pack(index: Index, archive: ZipFile, scratch: Path) -> None:
    """In this order, whatever a copied file refers to was complete before it, and nothing is deleted meanwhile."""
    for name in (INDEX_FILE, STATE_FILE):
        if (index.path / name).exists():
            with closing(sqlite3.connect(index.path / name)) as live, closing(sqlite3.connect(scratch / name)) as copy:
                live.backup(copy)
                if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise sqlite3.DatabaseError(f"{name} is damaged")
            archive.write(scratch / name, name)
    archive.writestr(_MANIFEST, json.dumps({"format": index.meta()["format"], "made_at": now()}))
    for file in _files(index):
        if _MEMBER.fullmatch(name := file.relative_to(index.path).as_posix()) and file.is_file():
            with suppress(FileNotFoundError):  # a running ingest's temporary file
                archive.write(file, name)


def _files(index: Index) -> Iterator[Path]:
    search = index.path / "search"
    yield from sorted(search.glob("*/_versions/*.manifest"))
    yield from (file for file in sorted(search.rglob("*")) if file.parent.name != "_versions")
    yield from sorted(index.originals.glob("*"))


def restore(source: Path, store: Path, *, force: bool = False) -> None:
    """The store is not touched until the whole backup has been unpacked and opened."""
    _refuse_shared(store, "restore its two schemas with pg_restore, and copy its folder back into the bucket")
    try:
        with ZipFile(source) as archive:
            members = _checked_members(archive, source)
            if not force and any((store / name).exists() for name in _CONTENTS):
                raise UsageError(f"{store} already holds a store. Name another --store, or pass --force to replace it.")
            store.mkdir(parents=True, exist_ok=True)
            if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(store).free:
                raise StoreError(f"The disk of {store} has no room for {source} unpacked.")
            with (
                write_lock(Embedded(store), store),
                tempfile.TemporaryDirectory(prefix=".restoring-", dir=store) as scratch,
            ):
                archive.extractall(scratch, members)
                with closing(Index(Path(scratch))) as index, closing(State(Path(scratch))) as state:
                    index.snapshot(index.meta()["generation"])
                    state.decisions()
                _replace(store, Path(scratch))
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError):
        raise StoreError(f"{source} is damaged, or is not a backup made by `fonte backup`.") from None
    except OSError as error:
        raise StoreError(f"{source} cannot be restored: {error.strerror or error}.") from error


def _checked_members(archive: ZipFile, source: Path) -> list[str]:
    with archive.open(_MANIFEST) as manifest:
        check_format(json.loads(manifest.read(4096))["format"], f"The backup {source}")
    members = [name for name in archive.namelist() if name != _MANIFEST]
    if INDEX_FILE not in members or not all(map(_MEMBER.fullmatch, members)):
        raise BadZipFile
    return members


def _replace(store: Path, unpacked: Path) -> None:
    """Piece by piece, since the store's folder may be a mount point."""
    for name in reversed(_CONTENTS):
        if (store / name).is_dir():
            shutil.rmtree(store / name)
        for suffix in ("", "-wal", "-shm"):
            (store / f"{name}{suffix}").unlink(missing_ok=True)
    for name in _CONTENTS:
        if (unpacked / name).exists():
            (unpacked / name).replace(store / name)
