"""A new method is one file and an entry in the registry. Everything else follows from what it declares."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import crowdcore

METHOD = """
import numpy as np

from crowdcore.arrays import normalise
from crowdcore.engine.stop import Stop
from crowdcore.models.consensus import Consensus
from crowdcore.models.method import Method, Option


def padded(data, options, *, padding=1):
    used = np.ones(data.n_annotators, dtype=bool)
    posterior = normalise(data.votes + padding)
    return Consensus(data=data, method="padded", posterior=posterior, used=used, stop=Stop("direct"))


PADDING = Option("padding", "Votes added", "Given to each class.", kind=int, bounds=(0, 9), flag="--pad")
METHOD = Method(padded, "Padded vote", "Adds votes.", offered=(PADDING,))
"""

USE = """
import json
from pathlib import Path

import crowdcore
from dashboard.components.method_controls import method_controls
from dashboard.projects import read_project
from dashboard.reading.source import Source
from dashboard.state.link import apply_query, query_of
from dashboard.state.workspace import Workspace
from tests.command import crowdcore as command

def confidence(analysis):
    return analysis.consensus.confidence[0]

found = {"help": command("analyze", "--help").out}
found["refusal"] = command("analyze", "labels.csv", "--method", "padded", "--pad", 10).err
found["idle"] = command("analyze", "labels.csv", "--method", "majority", "--pad", 1).err
command("export", "labels.csv", "--method", "padded", "--pad", 3, "--out", "out", "--only", "report,project")
found["report"] = next(Path("out").glob("*.html")).read_text(encoding="utf-8")

file = next(Path("out").glob("*.crowdcore"))
project = read_project(Source(file.name, file.read_bytes()))
workspace = Workspace(project.dataset)
workspace.open(project)
workspace.start()
found["project"], found["link"] = confidence(workspace.analysis), query_of(workspace)
apply_query(workspace, {"padding": "4"})
found["linked"] = confidence(workspace.analysis)
found["library"] = confidence(crowdcore.analyze(workspace.question, crowdcore.Settings(method="padded", padding=9)))
(control,) = method_controls(workspace)[2]
found["control"] = [widget.label for widget in control.select() if hasattr(widget, "label")]
print(json.dumps(found))
"""


@pytest.mark.slow
def test_the_command_the_page_links_projects_and_the_report_follow_a_new_method(tmp_path):
    root = Path(crowdcore.__file__).parents[1]
    methods = shutil.copytree(root / "crowdcore", tmp_path / "crowdcore") / "models" / "classes"
    (methods / "padded.py").write_text(METHOD)
    registry, opening = methods / "registry.py", "METHODS: dict[str, Method] = {"
    entry = f'from crowdcore.models.classes import padded\n{opening}"padded": padded.METHOD,'
    registry.write_text(registry.read_text(encoding="utf-8").replace(opening, entry), encoding="utf-8")
    (tmp_path / "labels.csv").write_text("item,annotator,label\n1,ann,cat\n1,bob,cat\n2,ann,dog\n2,bob,dog\n")

    program = f"import sys; sys.path.insert(1, {str(root)!r}){USE}"
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    found = json.loads(run.stdout)
    assert "Padded vote: Votes added. Given to each class." in " ".join(found["help"].split())
    assert "Votes added must be between 0 and 9" in found["refusal"]
    assert "It goes with --method padded" in found["idle"]
    assert "Votes added" in found["report"]
    assert {"method=padded", "padding=3"} <= set(found["link"].split("&"))
    assert (found["project"], found["linked"], found["library"]) == (5 / 8, 6 / 10, 11 / 20)
    assert "Votes added" in found["control"]
