"""File input and output in the background, so that the caller only computes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
_MAX_WAITING_JOBS = 4


def prefetch(items: Iterable[T]) -> Iterator[T]:
    """Yield the items, none of them None, while a thread reads the next."""
    iterator = iter(items)
    with ThreadPoolExecutor(1) as reader:
        upcoming = reader.submit(next, iterator, None)
        while (item := upcoming.result()) is not None:
            upcoming = reader.submit(next, iterator, None)
            yield item


@contextmanager
def background() -> Iterator[Callable[..., None]]:
    """Give a `submit(function, *arguments)` that runs jobs in order in a thread, and raises their errors."""
    jobs: deque[Future[object]] = deque()

    def submit(function: Callable[..., object], *arguments: object) -> None:
        jobs.append(writer.submit(function, *arguments))
        if len(jobs) > _MAX_WAITING_JOBS:
            jobs.popleft().result()

    with ThreadPoolExecutor(1) as writer:
        yield submit
        for job in jobs:
            job.result()
