"""Logs, statistics and traces of the questions asked."""

from fonte.observing.observer import Observer

__all__ = ["Observer"]
