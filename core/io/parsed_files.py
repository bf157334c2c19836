"""Files that must be parsed whole, remembered for a caller that will open them again and again."""

import gc
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from .sources import SourceFile

Others = ParamSpec("Others")
Parsed = TypeVar("Parsed")
Memory = dict[Hashable, Any]

_memory: ContextVar[Memory | None] = ContextVar("parsed_files", default=None)


@contextmanager
def remembering_in(memory: Memory) -> Iterator[None]:
    token = _memory.set(memory)
    try:
        yield
    finally:
        _memory.reset(token)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A parse makes millions of objects and no cycles. Searching them would double its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def parsed_once(
    parse: Callable[Concatenate[SourceFile, Others], Parsed],
) -> Callable[Concatenate[SourceFile, Others], Parsed]:
    """For a reader whose result depends on the file alone, and is changed by nobody."""

    @wraps(parse)
    @_collector_paused()
    def read(source: SourceFile, /, *args: Others.args, **options: Others.kwargs) -> Parsed:
        if (memory := _memory.get()) is None or source.path is None:
            return parse(source, *args, **options)
        facts = source.path.stat()
        if (key := (parse, source.path, facts.st_size, facts.st_mtime_ns)) not in memory:
            memory[key] = parse(source, *args, **options)
        parsed: Parsed = memory[key]
        return parsed

    return read
