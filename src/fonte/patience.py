"""How long a source is waited for, and how often it is tried."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import TypeVar

from fonte.errors import SourceError, TransientError

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Patience:
    tries: int = 3
    wait_seconds: float = 0.2  # doubles after each try

    def call(self, name: str, seconds: float, attempt: Callable[[float], T]) -> T:
        """The result of `attempt`, which is told the seconds left and is repeated after a fault that may pass."""
        from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, stop_before_delay, wait_exponential

        deadline = time.monotonic() + seconds
        retrying = Retrying(
            retry=retry_if_exception_type(TransientError),
            stop=stop_after_attempt(self.tries) | stop_before_delay(seconds),
            wait=wait_exponential(self.wait_seconds),
            reraise=True,
        )
        outcome: Future[T] = Future()

        def work() -> None:
            try:
                outcome.set_result(retrying(lambda: attempt(max(deadline - time.monotonic(), 0.001))))
            except Exception as error:
                outcome.set_exception(error)

        # A call that hangs cannot be stopped, only left behind; as a daemon it does not hold the process open.
        threading.Thread(target=work, name=f"fonte-{name}", daemon=True).start()
        if not wait([outcome], seconds).done:
            raise SourceError(f"{name}: no answer within {seconds:g} s")
        return outcome.result()
