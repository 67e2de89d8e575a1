"""A store that several machines share: PostgreSQL and S3 hold it, and its folder only scratch files and logs."""

import time
from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import Connection, Engine, MetaData, inspect

from fonte.errors import StoreError
from fonte.store.place import HASH, ORIGINALS, SHARED_FILE, Database, Lock, erase_files, stamp
from fonte.store.shared import dialect
from fonte.store.shared.address import read_address
from fonte.store.shared.bucket import Bucket, SharedVectors
from fonte.store.shared.postgres import Postgres
from fonte.store.vectors import VectorStore

_SEARCH, _COPIES = "search", "copies"
_COPY_SECONDS = 3600  # unused for so long, a copy makes room


class Shared:
    def __init__(self, store: Path) -> None:
        address = read_address(store / SHARED_FILE)
        self._store, self._postgres, self._bucket = store, Postgres(address.database), Bucket(address.s3)
        self.rebuild = (
            f"Check [s3] in {SHARED_FILE}. To rebuild the index, drop the schema {self._postgres.schema('index')}, "
            "empty the store's folder in the bucket and ingest again, which keeps conversations and review decisions."
        )

    def exists(self, database: Database) -> bool:
        return True  # though perhaps empty

    def open(self, database: Database) -> Engine:
        return self._postgres.open(database)

    def vectors(self) -> VectorStore:
        return SharedVectors(self._bucket, _SEARCH)

    def lock(self, name: Lock, wait_seconds: float, busy: str) -> AbstractContextManager[Engine]:
        return self._postgres.lock(name, wait_seconds, busy)

    def take_turn(self, database: Database, connection: Connection) -> None:
        self._postgres.take_turn(database, connection)

    def create_index(self, connection: Connection, tables: MetaData) -> None:
        is_new = not inspect(connection).get_table_names(self._postgres.schema("index"))
        if is_new and any(any(self._bucket.sizes(folder)) for folder in (_SEARCH, ORIGINALS)):
            raise StoreError(
                f"The database has no index, but the s3.url of {self._store / SHARED_FILE} holds a store's files, "
                "which an ingest would delete. Name that store's database, or an empty folder in the bucket."
            )
        dialect.create_index(connection, tables)

    def analyse(self, index: Engine) -> None:
        self._postgres.maintain(index, "ANALYZE")

    def scrub(self, database: Database, engine: Engine) -> None:
        if database == "index":  # the state's few rows are left to autovacuum
            self._postgres.maintain(engine, "VACUUM (ANALYZE)")

    def original(self, content: str) -> Path:
        copy = self._store / _COPIES / content
        if copy.is_file():
            copy.touch()
        else:
            recent = time.time_ns() - _COPY_SECONDS * 10**9
            self.drop_copies({file.name for file in copy.parent.glob(HASH) if stamp(file)[1] > recent})
            self._bucket.download(f"{ORIGINALS}/{content}", copy)
        return copy

    def keep_originals(self, contents: Collection[str]) -> None:
        self._bucket.upload([self._store / ORIGINALS / content for content in contents], ORIGINALS)

    def erase_originals(self, but: Collection[str]) -> None:
        self._bucket.delete([name for name, _ in self._bucket.sizes(ORIGINALS) if name.rpartition("/")[2] not in but])
        erase_files(self._store / ORIGINALS, ())
        self.drop_copies(but)

    def drop_copies(self, but: Collection[str]) -> None:
        erase_files(self._store / _COPIES, but)

    def size(self) -> int:
        objects = sum(size for folder in (_SEARCH, ORIGINALS) for _, size in self._bucket.sizes(folder))
        return self._postgres.size() + objects
