"""Per-stage wall-clock times."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def timed(timings_ms: dict[str, float], stage: str) -> Iterator[None]:
    """Add the time that the block takes to `timings_ms[stage]`."""
    start = time.perf_counter()
    yield
    timings_ms[stage] = timings_ms.get(stage, 0.0) + 1e3 * (time.perf_counter() - start)
