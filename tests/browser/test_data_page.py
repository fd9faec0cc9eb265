import json

import pytest

from tests.browser.driver import ROOT
from tests.label_files import LONG, delimited
from tests.public_data import folder

MARKUP = "<img src=x onerror=alert(1)>"
MAIN_ZONE = "Drop label files here, or browse"


def drop(tab, name, content, zone=MAIN_ZONE):
    tab.control(zone).set_input_files({"name": name, "mimeType": "text/plain", "buffer": content.encode()})


@pytest.mark.slow
def test_real_exports_upload_as_they_are(open_tab):
    exports = folder() / "exports"
    wanted = ("mturk/nine_items_per_hit.csv", "label_studio/one_file_per_rater/rater_1.csv", "prodigy/choice.jsonl")
    cases = [case for case in json.loads((exports / "expected.json").read_text()) if case["files"][0] in wanted]
    assert len(cases) == len(wanted)
    tab = open_tab(page="data", sample="mixed")
    for case in cases:
        tab.control(MAIN_ZONE).set_input_files([exports / name for name in case["files"]])
        tab.see(f"{case['labels']:,} labels on {case['items']:,} items by {case['annotators']} annotators, in")


def test_bad_files_gold_and_batches_from_the_drop_to_their_removal(open_tab):
    tab = open_tab(page="data", sample="mixed")
    tab.see("What you can drop")
    drop(tab, "pets.csv", LONG)
    tab.see("pets.csv has 6 labels")
    for number, (content, cause) in enumerate(
        (("", "is empty. Check that the export finished"), ("%PDF-1.7\n", "is a PDF"))
    ):
        drop(tab, f"bad{number}.csv", content)
        tab.see(cause)
    drop(tab, "one.csv", "item,answer\na,cat\nb,cat\nzz,dog\n", "Gold answers")
    tab.see("pets.csv has 6 labels on 3 items by 2 annotators, in 2 classes, with gold for 2 items.")
    drop(tab, "two.csv", "item,answer\nb,dog\nc,dog\n", "Gold answers")
    tab.see("The answers conflict on 1 item.")
    with tab.page.expect_download() as download:
        tab.press("Download unmatched.csv")
    assert download.value.path().read_text(encoding="utf-8-sig").split() == [
        "role,file,id,answer",
        "gold,one.csv,zz,dog",
    ]

    drop(tab, f"{MARKUP}.csv", f"item,annotator,label\nc,Bob,cat\nd,{MARKUP},cat\n", "Add a batch")
    tab.see("6 labels become 7: 1 new, 1 changed, 0 repeated.")
    tab.see(f"1 new annotator: '{MARKUP}'")
    tab.press("Add this batch")
    tab.see(f"pets.csv and {MARKUP}.csv have 7 labels")
    tab.pick_row(f"{MARKUP}.csv")
    tab.press(f"Remove {MARKUP}.csv")
    tab.see("7 labels become 6")
    tab.press("Remove this file")
    tab.see("pets.csv has 6 labels on 3 items by 2 annotators, in 2 classes, with gold for 3 items.")


@pytest.mark.slow
def test_rival_readings_stand_side_by_side_and_one_is_chosen(open_tab):
    tab = open_tab(page="data", sample="mixed")
    tab.control(MAIN_ZONE).set_input_files(ROOT / "tests" / "cases" / "sheet" / "one_judge_four_criteria.csv")
    first, second = (tab.see(f"Read it this way ({number})").bounding_box() for number in (1, 2))
    assert first["y"] == second["y"] and first["x"] < second["x"]
    tab.press("Read it this way (1)")
    tab.see("one_judge_four_criteria.csv has")


@pytest.mark.slow
def test_roles_labels_and_left_out_rows_can_be_overruled(open_tab):
    rows = [["item", MARKUP, "annotator", "label"], ["a", "Ann", "x", "cat"], ["a", "Bob", "y", "gato"]]
    rows += [["b", "Ann", "x", MARKUP], ["b", "Bob", "z", ""], ["c", "Ann", "w", "cat"], ["c", "Bob", "z", "cat"]]
    tab = open_tab(page="data", sample="mixed")
    drop(tab, "pets.csv", delimited(rows))
    tab.choose("Role of annotator", "No role")
    for column, role in ((MARKUP, "Annotator"), ("item", "Item"), ("label", "Label")):
        tab.choose(f"Role of {column}", role)
    tab.press("Read with these roles")
    tab.see("has 5 labels on 3 items by 2 annotators, in 3 classes")

    tab.control("Class of gato").fill("cat")
    tab.press("Move cat up")
    tab.press("Apply to the labels")
    tab.see("in 2 classes")
    tab.until(tab.page.get_by_role("checkbox", name="The classes are a scale").is_checked)
    tab.page.get_by_role("checkbox", name=f"{MARKUP} means no label").check()
    tab.press("Undo these edits")

    tab.press("1 blank")
    tab.rows().get_by_text("Bob").wait_for()
    tab.press("Count the blank rows as votes")
    tab.see("has 6 labels on 3 items by 2 annotators, in 3 classes")
    tab.press("Leave out the blank rows again")
    tab.see("has 5 labels")


@pytest.mark.slow
def test_a_file_of_several_chunks_arrives_whole(open_tab, tmp_path):
    padding = "x" * 2_000
    path = tmp_path / "large.csv"
    path.write_text(
        "item,rater,label,notes\n" + "".join(f"{n // 3},{n % 3},{n % 2},{padding}\n" for n in range(12_000))
    )
    tab = open_tab(page="data", sample="mixed")
    tab.control(MAIN_ZONE).set_input_files(path)
    tab.see("has 12,000 labels")
