"""The originals and LanceDB's table, on S3."""

import re
import tempfile
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from typing import Any, cast

from obstore.store import S3Store

from fonte.errors import StoreError
from fonte.secrets import Secrets
from fonte.store.shared.address import S3Address, guarded
from fonte.store.vectors import VectorStore

_NAME = "The store's bucket"
_URL = re.compile(r"s3://[a-z0-9][a-z0-9.-]+(/[\w-][\w.-]*)*", re.ASCII)
_RETRIES, _RETRY_SECONDS = 3, 30
_REQUEST_SECONDS = 600  # an original is fetched in one
_AT_ONCE = 8


class Bucket:
    """The keys and the region are always given, so that no client asks a cloud's metadata service for them."""

    def __init__(self, address: S3Address) -> None:
        self.secrets = secrets = Secrets(_NAME)
        with guarded(secrets):
            url, endpoint, region, key, secret = (
                secrets.expand(getattr(address, name))
                for name in ("url", "endpoint", "region", "access_key", "secret_key")
            )
        secrets.remember(secret)
        self.url = url.rstrip("/")
        if not _URL.fullmatch(self.url):
            raise StoreError(f"{_NAME}: its url should look like s3://bucket/folder")
        if address.endpoint and not re.fullmatch(r"https?://(\w[\w.-]*|\[[0-9a-f:]+\])(:\d{1,5})?/?", endpoint, re.A):
            raise StoreError(f"{_NAME}: its endpoint should look like https://host:port")
        if not all(re.fullmatch(r"[!-~]+", value) for value in (region, key, secret)):
            raise StoreError(f"{_NAME}: its region or one of its keys is empty, or has a space or a sign beyond ASCII")
        self._plain = endpoint.startswith("http:")
        self._login: Any = {"aws_region": region, "aws_access_key_id": key, "aws_secret_access_key": secret}
        if endpoint:
            self._login["aws_endpoint"] = endpoint.rstrip("/")
        with guarded(secrets):
            self._objects = S3Store.from_url(
                self.url,
                config=cast(Any, self._login),
                client_options={"allow_http": self._plain, "timeout": timedelta(seconds=_REQUEST_SECONDS)},
                retry_config={"max_retries": _RETRIES, "retry_timeout": timedelta(seconds=_RETRY_SECONDS)},
            )

    def lance_options(self) -> dict[str, str]:
        patience = {"client_max_retries": str(_RETRIES), "client_retry_timeout": str(_RETRY_SECONDS)}
        return {**self._login, "allow_http": str(self._plain).lower(), **patience}

    def sizes(self, folder: str) -> Iterator[tuple[str, int]]:
        with guarded(self.secrets):
            for page in self._objects.list(folder):
                yield from ((found["path"], found["size"]) for found in page)

    def upload(self, files: Collection[Path], folder: str) -> None:
        """They are named by their content, so one that is there already is the same."""

        def put(file: Path) -> None:
            try:
                self._objects.head(f"{folder}/{file.name}")
            except FileNotFoundError:
                self._objects.put(f"{folder}/{file.name}", file)

        with guarded(self.secrets), ThreadPoolExecutor(_AT_ONCE) as pool:
            list(pool.map(put, files))

    def download(self, name: str, target: Path) -> None:
        with guarded(self.secrets):
            target.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                with (draft := Path(scratch, target.name)).open("wb") as copy:
                    copy.writelines(self._objects.get(name).stream())
                draft.replace(target)

    def delete(self, names: Collection[str]) -> None:
        with guarded(self.secrets):
            self._objects.delete(list(names))


class SharedVectors(VectorStore):
    def __init__(self, bucket: Bucket, folder: str) -> None:
        super().__init__(f"{bucket.url}/{folder}", bucket.lance_options())
        self._bucket, self._prefix = bucket, f"{folder}/{self._folder.name}"
        self._seen = False  # spares each question a request

    def exists(self) -> bool:
        versions = self._bucket.sizes(f"{self._prefix}/_versions")
        self._seen = self._seen or any(name.endswith(".manifest") for name, _ in versions)
        return self._seen

    def drop(self) -> None:
        with self._lock:
            self._table, self._seen = None, False
            self._bucket.delete([name for name, _ in self._bucket.sizes(self._prefix)])

    def _fail(self, error: Exception) -> None:
        with guarded(self._bucket.secrets):
            raise error
