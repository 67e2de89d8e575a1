"""A few threads for the slow work, behind a queue that refuses rather than grows."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException

from fonte.domain.journal import Event, Journal

T = TypeVar("T")


class Workers:
    def __init__(self, threads: int, queue: int) -> None:
        self.busy = 0  # jobs that run or wait
        self._most = threads + queue
        self._pool = ThreadPoolExecutor(threads, "fonte-worker")
        self._lock = threading.Lock()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def run(self, job: Callable[[], T]) -> "asyncio.Future[T]":
        """A job keeps its place until it ends, even if its client has left."""
        with self._lock:
            if self.busy >= self._most:
                raise HTTPException(503, "Fonte is busy. Try again in a moment.", {"Retry-After": "2"})
            self.busy += 1
        future = self._pool.submit(job)
        future.add_done_callback(self._ended)
        return asyncio.wrap_future(future)

    async def stream(self, job: Callable[[Journal], T]) -> AsyncIterator[Event | T]:
        """The job's events, then its result. A failure before the first event raises here, in time for a status."""
        loop = asyncio.get_running_loop()
        events: asyncio.Queue[Event | None] = asyncio.Queue()

        def tell(event: Event) -> None:
            loop.call_soon_threadsafe(events.put_nowait, event)

        outcome = self.run(lambda: job(Journal(tell)))
        outcome.add_done_callback(lambda _: events.put_nowait(None))
        if (first := await events.get()) is None:
            await outcome

        async def items(event: Event | None) -> AsyncIterator[Event | T]:
            while event:
                yield event
                event = await events.get()
            yield await outcome

        return items(first)

    def _ended(self, _: object) -> None:
        with self._lock:
            self.busy -= 1
