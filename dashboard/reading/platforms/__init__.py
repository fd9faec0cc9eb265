"""The labelling platforms, one module each.

A module has a `NAME` and `read(document, options)`, which gives None unless the document is that platform's. If
its files bear on each other, it also has `reconcile(files, options)`.
"""

from collections.abc import Sequence
from dataclasses import replace

from dashboard.reading.options import ReadOptions
from dashboard.reading.platforms import (
    appen,
    argilla,
    doccano,
    label_studio,
    mturk,
    prodigy,
    sagemaker,
    toloka,
    zooniverse,
)
from dashboard.reading.table import Mapped, Records, Table

# Those with the plainest marks come first.
PLATFORMS = (mturk, toloka, appen, zooniverse, sagemaker, prodigy, label_studio, argilla, doccano)


def read_platform(document: Table | Records, options: ReadOptions) -> Mapped | None:
    for platform in PLATFORMS:
        if mapped := platform.read(document, options):
            return replace(mapped, platform=platform.NAME)
    return None


def reconcile(files: Sequence[Mapped], options: ReadOptions) -> list[Mapped]:
    """The files in their order, after each platform has seen all of its own together."""
    settled = list(files)
    for platform in PLATFORMS:
        places = [at for at, one in enumerate(files) if one.platform == platform.NAME]
        if places and hasattr(platform, "reconcile"):
            for at, one in zip(places, platform.reconcile([files[at] for at in places], options), strict=True):
                settled[at] = one
    return settled
