"""Opening the paper's simulated annotators, trained on generated features or on the user's LIBSVM file."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

from dashboard.catalog.libsvm import learners_dataset
from dashboard.components.text import Text
from dashboard.reading.source import Source
from dashboard.state.workspace import Workspace


class LearnerCrowd(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._job = workspace.job("Training the five learners")
        generate = pmui.Button(label="Train on generated features", variant="outlined", size="small")
        generate.on_click(lambda _event: self.open(None))
        self._upload = pmui.FileInput(label="Train on a LIBSVM file", variant="outlined", size="small")
        self._upload.param.watch(self._uploaded, "value", onlychanged=False)
        self._layout = pn.Column(
            Text("Try the paper's simulated annotators", "heading"),
            Text(
                "Five online classifiers (Perceptron, PA, AROW, ALMA and ROMMA) learn from a fifth of the items and "
                "label the rest. Their labels replace the open data.",
                "hint",
            ),
            pn.Row(generate, self._upload),
            sizing_mode="stretch_width",
        )

    def open(self, source: Source | None) -> None:
        seed = self._workspace.fit.seed
        self._job.start(lambda progress: learners_dataset(source, seed, progress), done=self._workspace.open)

    def _uploaded(self, event: Any) -> None:
        if event.new is not None:
            content = event.new.encode() if isinstance(event.new, str) else event.new
            self.open(Source(self._upload.filename, content))

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
