"""A CSV of over 150 MB: read beside pandas.read_csv, and uploaded through Chromium.

python -m tests.benchmarks.upload
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from playwright.sync_api import sync_playwright

from dashboard.commands.inputs import load_dataset
from tests.benchmarks.timing import CLOCKS, parse_parts, timed
from tests.browser import driver

N_LABELS, N_ANNOTATORS, LABELS_PER_ITEM = 11_200_000, 5_000, 5
ZONE = "Drop label files here, or browse"


def write_labels(path):
    rng = np.random.default_rng(0)
    item = np.arange(N_LABELS) // LABELS_PER_ITEM
    columns = {
        "item": item,
        "annotator": (rng.integers(0, N_ANNOTATORS, item[-1] + 1)[item] + np.arange(N_LABELS)) % N_ANNOTATORS,
        "label": (item + (rng.random(N_LABELS) < 0.2)) % 2,
    }
    pyarrow.csv.write_csv(pa.table(columns), path)


def reading(path, clock):
    ours, dataset = timed(clock, 2, load_dataset, [path])
    assert dataset.n_labels == N_LABELS
    del dataset
    theirs, _ = timed(clock, 2, pd.read_csv, path, dtype="category")
    print(f"Reading: {ours:.1f} s, {ours / theirs:.2f} times pandas.read_csv into text categories ({theirs:.1f} s)")


def upload(path, _clock):
    driver.TIMEOUT_SECONDS = 300
    with driver.Server(path.parent / "home") as server, sync_playwright() as playwright:
        tab = driver.Tab(driver.launch_chromium(playwright).new_context(), server.url, page="data")
        tab.control(ZONE).wait_for(state="attached")
        start = time.perf_counter()
        tab.control(ZONE).set_input_files(path)
        tab.see("Uploading").wait_for(state="hidden")
        sent = time.perf_counter() - start
        tab.see(f"has {N_LABELS:,} labels")
        assert not tab.problems, tab.problems
        print(f"Upload: sent in {sent:.1f} s, and shown after {time.perf_counter() - start:.1f} s")


def main():
    parts, chosen = parse_parts(argparse.ArgumentParser(description=__doc__), {"reading": reading, "upload": upload})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "labels.csv"
        write_labels(path)
        print(f"{N_LABELS:,} simulated labels by {N_ANNOTATORS:,} annotators, {path.stat().st_size / 2**20:.0f} MB")
        for part in parts:
            part(path, CLOCKS[chosen.clock])


if __name__ == "__main__":
    main()
