"""Buttons that hand the user a file, built off the event loop at the moment of the click."""

import asyncio
from collections.abc import Callable
from io import BytesIO
from typing import Any

import pandas as pd
import panel_material_ui as pmui

from dashboard.files.exports.writers import csv_bytes


def download(label: str, filename: str, content: Callable[[], bytes], **options: Any) -> pmui.FileDownload:
    async def build() -> BytesIO:
        return BytesIO(await asyncio.to_thread(content))

    defaults = {"variant": "outlined", "align": "center", "margin": (4, 10)}
    return pmui.FileDownload(label=label, filename=filename, callback=build, **{**defaults, **options})


def csv_download(filename: str, table: Callable[[], pd.DataFrame], **options: Any) -> pmui.FileDownload:
    return download(f"Download {filename}", filename, lambda: csv_bytes(table()), **options)
