"""Where files are dropped."""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from crowdcore import InputError
from dashboard.components.text import Text
from dashboard.reading.limits import MAX_BYTES
from dashboard.reading.source import Source
from dashboard.state.jobs import Job

_CHUNK_BYTES = 4 << 20
_LOOK = {
    "--pmui-fileinput-border-style": "dashed",
    "borderStyle": "dashed",
    "textTransform": "none",
    "lineHeight": 1.25,
}


class Upload(pmui.FileInput):
    """The stock chunked upload, whose messages go to `on_message`.

    Left to itself it shows no progress, says nothing of an empty file, raises in the server's log on one that is too
    large, and copies all that has arrived again for each chunk.
    """

    def __init__(self, on_message: Callable[[dict[str, Any]], None], **params: Any) -> None:
        super().__init__(**params)
        self._on_message = on_message

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if message["status"] == "finished":
            self._send_msg({"status": "finished"})
        self._on_message(message)


class DropZone(pn.viewable.Viewer):
    """Hands `on_files` what is dropped or browsed for. `job` shows the progress of a large upload, and cancels it."""

    def __init__(
        self,
        label: str,
        hint: str,
        job: Job,
        on_files: Callable[[list[Source]], None],
        on_problem: Callable[[InputError], None],
        height: int = 40,
    ) -> None:
        super().__init__()
        self._job, self._on_files, self._on_problem = job, on_files, on_problem
        self._files: list[tuple[str, list[bytes]]] | None = None
        upload = Upload(
            self.receive,
            label=label,
            uploaded_label=label,
            multiple=True,
            chunk_size=_CHUNK_BYTES,
            max_total_file_size=MAX_BYTES,
            variant="outlined",
            sx={**_LOOK, "height": height},
            margin=0,
            sizing_mode="stretch_width",
        )
        self._layout = pn.Column(upload, Text(hint, "hint", (3, 2)), css_classes=["zone"], sizing_mode="stretch_width")
        job.param.watch(self._cancel, "cancelled")

    def receive(self, message: dict[str, Any]) -> None:
        if message["status"] == "initializing":
            self._files = []
        elif message["status"] == "error":
            self._end()
            self._on_problem(
                InputError(
                    f"The browser could not send that ({message['error']}). The limit is {MAX_BYTES >> 30} GB. "
                    "If it is a folder, drop the files in it, or a zip of it."
                )
            )
        elif self._files is None:
            return
        elif message["status"] == "upload_event":
            self._take_chunk(self._files, message)
        elif files := self._end():
            self._on_files([Source(name, b"".join(chunks)) for name, chunks in files])
        else:
            self._on_problem(InputError("That file is empty. Check that the export finished."))

    def _take_chunk(self, files: list[tuple[str, list[bytes]]], message: dict[str, Any]) -> None:
        if message["chunk"] == 1 or not files:
            files.append((str(message["name"]), []))
        name, chunks = files[-1]
        chunks.append(bytes(message["data"]))
        if message["total_chunks"] > 1:
            self._job.param.update(running=True, share=len(chunks) / message["total_chunks"], doing=name)

    def _end(self) -> list[tuple[str, list[bytes]]] | None:
        files, self._files = self._files, None
        self._job.param.update(running=False, share=None, cancelled=False)
        return files

    def _cancel(self, event: Any) -> None:
        if event.new:
            self._end()

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
