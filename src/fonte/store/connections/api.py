"""An HTTP API that answers GET with JSON."""

import hashlib
import pickle
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager
from itertools import chain
from urllib.parse import quote

import httpx

from fonte.errors import SourceError
from fonte.patience import Patience
from fonte.secrets import Secrets
from fonte.settings.connections import PATH_BIND, Api, Import, Query
from fonte.store.connections import http
from fonte.store.connections.records import Record, at, parse, records
from fonte.store.connections.system import Batch

_REDIRECTS = 3
_PING_SECONDS = 10
_NO_ROW = (404, 410)
_REFUSED_VALUE = (400, 422)


class JsonApi:
    def __init__(self, name: str, settings: Api, patience: Patience) -> None:
        self._name, self._settings, self._patience = name, settings, patience
        self._secrets = Secrets(name)
        self._client: httpx.Client | None = None
        self._lock = threading.Lock()

    def file(self) -> None:
        return None

    def json(self, path: str, values: Mapping[str, object], seconds: float) -> object:
        reply = self._get(self._url(path, values), seconds)
        with self._guard():
            return parse(reply.body)

    def read(self, query: Query, values: Mapping[str, object], limit: int, no_row: Collection[int] = _NO_ROW) -> Batch:
        if any(str(value) in ("", ".", "..") for value in values.values()):
            return (), []  # no escape keeps these from naming another resource, such as every customer's orders
        reply = self._get(self._url(query.path, values), query.seconds, no_row)
        with self._guard():
            rows = records(parse(reply.body), query)[:limit]
        return _batch(tuple(dict.fromkeys(chain.from_iterable(rows))), rows)

    def stream(self, query: Import, note: Callable[[str], None]) -> Iterator[Batch]:
        """The last page may bring a new column, so the pages wait on disk until every column is known."""
        columns = dict.fromkeys(query.fields)
        with tempfile.TemporaryFile() as spool:
            pages = 0
            for rows in self._pages(query, note):
                columns |= dict.fromkeys(chain.from_iterable(rows))
                pickle.dump(rows, spool)
                pages += 1
            spool.seek(0)
            for _ in range(pages):
                yield _batch(tuple(columns), pickle.load(spool))

    def ping(self) -> None:
        """A base URL is often no resource itself, so any answer but a refused key or a server's fault will do."""
        self._get(self._url("", {}), _PING_SECONDS, {*range(300, 500)} - {401, 407, 429})

    def probe(self, query: Query) -> None:
        no_row = (*_NO_ROW, *_REFUSED_VALUE) if query.binds else ()
        self.read(query, dict.fromkeys(query.binds, "0"), 1, no_row)

    def close(self) -> None:
        with self._lock:
            if self._client:
                self._client.close()
            self._client = None

    def _pages(self, query: Import, note: Callable[[str], None]) -> Iterator[list[Record]]:
        paging, url = query.paging, self._url(query.path, {})
        seen: set[bytes] = set()
        visited: set[httpx.URL] = set()
        count = 0
        while count <= query.rows:
            counted = paging is not None and paging.by != "link"
            if paging and counted:
                first, step = (1, len(seen)) if paging.by == "page" else (0, count)
                position = (first if paging.start is None else paging.start) + step
                url = url.copy_set_param(paging.parameter or paging.by, position)
            reply = self._get(url, query.seconds, _NO_ROW if counted and seen else ())
            with self._guard():
                body = parse(reply.body)
                rows = records(body, query)
                link = paging and not counted and (at(body, paging.next) if paging.next else reply.next_link)
                visited.add(url)
                if link and ((url := self._follow(url, str(link))) in visited or len(visited) > query.rows):
                    raise SourceError("the links to the next page never end")
            if counted and (digest := hashlib.sha256(repr(rows).encode()).digest()) in seen:
                # Some APIs answer past the end with their last page; so does one that ignores the parameter.
                if len(seen) == 1:
                    note("the second page repeated the first; if rows are missing, check the parameter in paging")
                return
            yield rows
            if counted and rows:
                seen.add(digest)
            elif not link:
                return
            count += len(rows)

    def _url(self, path: str, values: Mapping[str, object]) -> httpx.URL:
        with self._guard():
            # Values go in first and escaped, so that one written like ${NAME} never reads the environment.
            filled = PATH_BIND.sub(lambda bind: quote(str(values[bind["bind"]]), safe=""), path)
            base, rest = self._secrets.expand_url(self._settings.base_url), self._secrets.expand_url(filled)
            return httpx.URL(f"{base.rstrip('/')}/{rest.lstrip('/')}" if rest[:1] not in "?" else base + rest)

    def _get(self, url: httpx.URL, seconds: float, tolerated: Collection[int] = ()) -> http.Reply:
        def attempt(left: float) -> http.Reply:
            deadline, target = time.monotonic() + left, url
            with self._guard():
                headers = {name: self._secrets.expand(value) for name, value in self._settings.headers.items()}
                self._secrets.remember(*headers.values())
                if "accept" not in map(str.lower, headers):
                    headers["Accept"] = "application/json"
                for _ in range(_REDIRECTS + 1):
                    reply = http.get(self._open(), target, headers, deadline, self._settings.reply_mb)
                    if reply.status in tolerated:
                        return reply
                    if not reply.location:
                        reply.raise_for_status()
                        return reply
                    target = self._follow(target, reply.location)
                raise SourceError("too many redirects")

        return self._patience.call(self._name, seconds, attempt)

    def _follow(self, url: httpx.URL, link: str) -> httpx.URL:
        target = url.join(link)
        if (target.scheme, target.host, target.port) != (url.scheme, url.host, url.port):
            raise SourceError("it points to another server, where its key must not go; check base_url")
        return target.copy_with(userinfo=url.userinfo)

    def _open(self) -> httpx.Client:
        with self._lock:
            self._client = self._client or httpx.Client()
            return self._client

    def _guard(self) -> AbstractContextManager[None]:
        return self._secrets.guard(http.explain)


def _batch(columns: tuple[str, ...], rows: list[Record]) -> Batch:
    return columns, [[row.get(column) for column in columns] for row in rows]
