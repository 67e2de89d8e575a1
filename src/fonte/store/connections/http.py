"""One HTTP request, bounded in size and time."""

import logging
import time
from collections.abc import Mapping
from contextlib import closing
from contextvars import ContextVar
from dataclasses import dataclass

import httpx

from fonte.errors import SourceError, TransientError

_HEADERS = {"User-Agent": "Fonte", "Accept-Encoding": "gzip"}
_PASSING = (408, 429, 500, 502, 503, 504)

# httpx logs whole URLs and httpcore logs headers; either may hold a key. The host program's own requests stay logged.
_ours: ContextVar[bool] = ContextVar("fonte_request", default=False)
for _logger in ("httpx", "httpcore.connection", "httpcore.http11", "httpcore.proxy", "httpcore.socks"):
    logging.getLogger(_logger).addFilter(lambda _: not _ours.get())


@dataclass(frozen=True, slots=True, repr=False)
class Reply:
    status: int
    body: bytes = b""  # read only on success
    media_type: str = ""
    location: str = ""  # of a redirect
    next_link: str = ""

    def raise_for_status(self) -> None:
        if not httpx.codes.is_success(self.status):
            fault = TransientError if self.status in _PASSING else SourceError
            raise fault(f"HTTP {self.status} {httpx.codes.get_reason_phrase(self.status)}")


def get(
    client: httpx.Client,
    url: httpx.URL,
    headers: Mapping[str, str],
    deadline: float,
    megabytes: int,
    tls_name: str = "",
) -> Reply:
    """Follows no redirect, and sends no cookie: one user's question must not colour the next one's."""
    extensions = {"timeout": httpx.Timeout(_left(deadline)).as_dict(), "sni_hostname": tls_name or None}
    request = httpx.Request("GET", url, headers=_HEADERS, extensions=extensions)
    request.headers.update(headers)
    token = _ours.set(True)
    try:
        with closing(client.send(request, stream=True)) as response:
            return Reply(
                response.status_code,
                _body(response, deadline, megabytes) if response.is_success else b"",
                response.headers.get("content-type", "").partition(";")[0].strip().lower(),
                response.headers["location"] if response.has_redirect_location else "",
                response.links.get("next", {}).get("url", ""),
            )
    finally:
        _ours.reset(token)


def explain(error: Exception) -> SourceError:
    if isinstance(error, httpx.TimeoutException):
        return SourceError("no answer within the time limit")
    if isinstance(error, httpx.LocalProtocolError | UnicodeError):  # their messages quote the header
        return SourceError("a header or a host name holds a sign that HTTP does not allow")
    if isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol):
        return SourceError("the address is not a valid http:// or https:// URL")
    passing = isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError)
    return (TransientError if passing else SourceError)(str(error) or type(error).__name__)


def _body(response: httpx.Response, deadline: float, megabytes: int) -> bytes:
    if response.headers.get("content-encoding", "identity").lower() not in ("identity", "gzip"):
        raise SourceError("the reply is compressed in a way that was not asked for")  # one chunk might fill the memory
    body = bytearray()
    for chunk in response.iter_bytes():
        _left(deadline)
        body += chunk
        if len(body) > megabytes << 20:
            raise SourceError(f"the reply is larger than {megabytes} MB")
    return bytes(body)


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise SourceError("no answer within the time limit")
    return seconds
