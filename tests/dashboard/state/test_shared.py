import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from crowdcore import Cancelled
from crowdcore.progress import silent
from dashboard.catalog.samples import load_sample
from dashboard.state.shared import once_for_all
from dashboard.state.workspace import Workspace


class Result:
    pass


def test_tabs_on_the_same_data_share_one_fit_until_one_decides_something():
    dataset = load_sample("carcinoma")
    first, second = Workspace(dataset), Workspace(dataset)
    first.start()
    second.start()
    assert first.analysis is second.analysis
    second.decisions = replace(second.decisions, blocked=frozenset({"A"}))
    assert (first.analysis.settings.blocked, second.analysis.settings.blocked) == (frozenset(), {"A"})


def test_those_who_come_during_the_work_wait_for_it_and_nothing_outlives_its_users():
    waiting, computed = threading.Semaphore(0), []

    def compute():
        assert waiting.acquire(timeout=60)
        computed.append(1)
        return Result()

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: once_for_all("key", compute, lambda *_: waiting.release()), range(4)))
    assert (len(computed), len(set(results))) == (1, 1)
    kept = weakref.ref(results[0])
    del results
    gc.collect()
    assert kept() is None


def test_cancelled_work_is_left_to_the_next():
    def cancelled():
        raise Cancelled

    with pytest.raises(Cancelled):
        once_for_all("other", cancelled, silent)
    assert isinstance(once_for_all("other", Result, silent), Result)
