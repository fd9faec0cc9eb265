import json

import pytest

from tests.label_files import LONG, delimited
from tests.public_data import folder

MAIN_ZONE = "Drop label files here, or browse"


def drop(tab, name, content, zone=MAIN_ZONE):
    tab.until(tab.control(zone).is_enabled)
    tab.control(zone).set_input_files({"name": name, "mimeType": "text/plain", "buffer": content.encode()})


def press(tab, text):
    tab.page.get_by_role("button", name=text, exact=True).click()


def test_real_exports_upload_as_they_are(open_tab):
    exports = folder() / "exports"
    wanted = ("mturk/nine_items_per_hit.csv", "label_studio/one_file_per_rater/rater_1.csv", "prodigy/choice.jsonl")
    wanted += ("toloka/blank_separator_rows.tsv",)
    cases = [case for case in json.loads((exports / "expected.json").read_text()) if case["files"][0] in wanted]
    assert len(cases) == len(wanted)
    tab = open_tab(page="data")
    for case in cases:
        tab.control(MAIN_ZONE).set_input_files([exports / name for name in case["files"]])
        if "question" in case:
            tab.page.get_by_role("button", name=f"{case['question']}: answers").click()
        tab.see(f"has {case['labels']:,} labels on {case['items']:,} items by {case['annotators']} annotators")


def test_a_bad_file_names_its_cause_and_leaves_the_data(open_tab):
    tab = open_tab(page="data")
    drop(tab, "pets.csv", LONG)
    tab.see("pets.csv has 6 labels")
    for content, cause in (("", "bad.csv is empty"), (LONG + "d,An", "looks cut off"), ("a\nb\n", "no column is")):
        drop(tab, "bad.csv", content)
        tab.see(cause)
        tab.see("pets.csv has 6 labels")
    press(tab, "Dismiss")
    drop(tab, "key.csv", "item,answer\na,cat\nb,dog\n", "True answers")
    tab.see("with truth for 2 items")
    press(tab, "Use key.csv as gold instead")
    tab.see("with gold for 2 items.")
    drop(tab, "more.csv", "item,annotator,label\nc,Bob,dog\nd,Cy,cat\n", "Add a batch")
    tab.see("has 7 labels on 4 items by 3 annotators, in 2 classes, with gold for 2 items")


@pytest.mark.slow
def test_roles_labels_and_left_out_rows_can_be_overruled(open_tab):
    markup = "<img src=x onerror=alert(1)>"
    rows = [[markup, "y", "z"], ["a", "Ann", "cat"], ["a", "Bob", "gato"], ["b", "Ann", markup], ["b", "Bob", ""]]
    tab = open_tab(page="data")
    drop(tab, f"{markup}.csv", delimited([*rows, ["c", "Ann", "cat"], ["c", "Bob", "cat"]]))
    tab.see("Which says who gave each label?")
    for column, role in zip(rows[0], ("Item", "Annotator", "Label"), strict=True):
        tab.control(f"Role of {column}").select_option(label=role)
    press(tab, "Read with these roles")
    tab.see("has 5 labels on 3 items by 2 annotators, in 3 classes")

    tab.control("Class of gato").fill("cat")
    press(tab, "Move cat up")
    press(tab, "Apply to the labels")
    tab.see("in 2 classes")
    tab.until(tab.control("The classes are a scale").is_checked)

    press(tab, "1 blank")
    tab.page.locator("#row-0").get_by_role("cell", name="Bob").wait_for()
    press(tab, "Count the blank rows as votes")
    tab.see("has 6 labels on 3 items by 2 annotators, in 3 classes")
    press(tab, "Leave out the blank rows again")
    tab.see("has 5 labels")


@pytest.mark.slow
def test_a_large_upload_shows_its_progress(open_tab, tmp_path):
    padding = "x" * 2_000
    path = tmp_path / "large.csv"
    path.write_text(
        "item,rater,label,notes\n" + "".join(f"{n // 3},{n % 3},{n % 2},{padding}\n" for n in range(12_000))
    )
    tab = open_tab(page="data")
    tab.page.get_by_label(f"Upload: {MAIN_ZONE}").evaluate(
        """(bar) => {
          window.shares = []
          new MutationObserver(() => window.shares.push(bar.position)).observe(bar, {attributes: true})
        }"""
    )
    tab.control(MAIN_ZONE).set_input_files(path)
    tab.see("has 12,000 labels")
    shares = tab.page.evaluate("window.shares")
    assert shares == sorted(shares)
    assert len({share for share in shares if 0 < share < 1}) >= 4
