"""Tests wait for what they expect, and never for a time."""

import time

LONG = 300.0
"""Seconds that no machine needs. They are only there to end a failing test."""


def until(condition, pause=0.01):
    """The first true value of `condition`."""
    deadline = time.monotonic() + LONG
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return value
