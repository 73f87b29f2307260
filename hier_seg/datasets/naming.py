"""Errors that say which file or topic they are about."""

from collections.abc import Iterator
from contextlib import contextmanager

from hier_seg.errors import InputError


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the file or topic, if there is one, in front of an `InputError` from the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}" if source else str(error)) from error
