"""Logs, statistics and traces of the questions asked."""

from fonte.observing.observer import Observer
from fonte.observing.switches import untraced

__all__ = ["Observer", "untraced"]
