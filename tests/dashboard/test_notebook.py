from pathlib import Path

import holoviews as hv
import nbformat
import pandas as pd
import polars as pl
import pytest
from nbclient import NotebookClient

import crowdcore
import dashboard
from tests.command import crowdcore as command
from tests.studies import study_rows, write_study

ROOT = Path(__file__).parents[2]
FRAME = pd.DataFrame(study_rows(), columns=["item", "annotator", "question", "label"])
TONE = FRAME[FRAME["question"] == "tone"].drop(columns="question")


@pytest.mark.slow
def test_the_example_notebook_runs_and_every_cell_shows_something():
    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": ROOT}}).execute()
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.source for cell in cells if not any(out.output_type == "execute_result" for out in cell.outputs)] == []
    assert "3 spammers" in cells[1].outputs[-1].data["text/plain"]


@pytest.mark.parametrize(
    "frame",
    [TONE, pl.from_pandas(TONE), TONE.to_dict("list"), TONE.rename(columns={"item": "task", "annotator": "Worker"})],
    ids=["pandas", "polars", "dict", "crowd-kit's names"],
)
def test_a_frame_gives_the_tables_that_the_command_writes(frame, tmp_path):
    TONE.to_csv(tmp_path / "labels.csv", index=False)
    command("analyze", tmp_path / "labels.csv", "--out", tmp_path)
    analysis = crowdcore.analyze(frame)
    pd.testing.assert_frame_equal(
        pd.DataFrame(analysis.item_table()), pd.read_csv(tmp_path / "items.csv"), atol=1e-6, check_dtype=False
    )
    people = pl.DataFrame(analysis.annotator_table())
    assert people["verdict"].to_list() == pd.read_csv(tmp_path / "annotators.csv")["verdict"].tolist()
    assert pl.DataFrame(analysis.item_table())["label"].dtype == pl.String
    assert len(repr(analysis).splitlines()) < 10


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (FRAME, "3 questions"),
        (TONE.drop(columns="label"), "no column 'label'"),
        (TONE.assign(task=1), "both"),
        ("a.csv", "dashboard.read"),
    ],
)
def test_a_frame_that_could_be_misread_is_refused(frame, cause):
    with pytest.raises(crowdcore.InputError, match=cause):
        crowdcore.analyze(frame)


def test_read_takes_the_commands_flags_as_keywords(tmp_path):
    labels = write_study(tmp_path / "labels.csv")
    (tmp_path / "key.csv").write_text(f"item,answer\n{TONE['item'].iloc[0]},polite\n")
    study = dashboard.read(
        str(labels), question="tone", rename={"calm": "polite"}, gold=tmp_path / "key.csv", block="sim-6"
    )
    (question,) = study.questions
    assert (question.data.classes, question.gold[0]) == (("curt", "polite"), 1)
    assert crowdcore.analyze(study).block_list()["status"].tolist() == ["blocked"]
    with pytest.raises(crowdcore.InputError, match="no option 'colour'"):
        dashboard.read(labels, colour="red")


def test_a_study_of_a_frame_is_plotted_whatever_its_ids():
    results = crowdcore.analyze(
        crowdcore.Study.from_frame(FRAME.assign(annotator=FRAME["annotator"].str[-1].astype(int)))
    )
    assert (list(results), list(results.set_aside)) == (["tone", "topic/../x"], ["legible"])
    for drawn in (dashboard.plot(results), dashboard.plot(results["tone"])):
        assert hv.render(drawn)
    with pytest.raises(crowdcore.InputError, match="true labels"):
        dashboard.regret_curve(results["tone"])
