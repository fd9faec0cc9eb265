"""Frozen results that several tabs would each compute, such as the fit of a served file, computed once."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from crowdcore.progress import Progress

Result = TypeVar("Result")

_POLL_SECONDS = 0.1

# Nothing is kept for longer than some tab holds it.
_results: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
_turns: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
_registry = threading.Lock()


def once_for_all(key: Hashable, compute: Callable[[], Result], progress: Progress) -> Result:
    """The result for the key. If the tab that is computing it cancels, the next in line takes over."""
    with _registry:
        turn = _turns.setdefault(key, threading.Lock())
    while not turn.acquire(timeout=_POLL_SECONDS):
        progress(0, "Waiting for the same work in another tab")
    try:
        result = _results.get(key)
        if result is None:
            result = _results[key] = compute()
        return result
    finally:
        turn.release()
