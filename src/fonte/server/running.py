"""Listening on a port."""

import ipaddress
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from fonte.errors import FonteError

_GRACE_SECONDS = 10


def run(build: Callable[[bool], ASGIApp], host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serves until interrupted. `build` is told whether only this machine can connect; `announce` gets the URL."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise FonteError(
            f"Cannot listen on {host}, port {port}: {cause}. Name another with --host or --port."
        ) from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        app = build(ipaddress.ip_address(address).is_loopback)
        announce(f"http://{f'[{host}]' if ':' in host else host}:{port}")
        config = uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=_GRACE_SECONDS)
        uvicorn.Server(config).run([listener])
