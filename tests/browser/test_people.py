import re
import zipfile


def test_a_lead_follows_the_job_and_writes_feedback(open_tab):
    tab = open_tab(sample="helpdesk", page="time")
    tab.see(re.compile(r"Since the last batch: .* sim-16 \("))
    tab.pick_row("sim-02")
    tab.see("sim-02, beside the others")
    tab.go("Labels", "What confuses people")
    tab.see("Two classes, 'billing' and 'refund', cause")
    with tab.page.expect_download() as download:
        tab.press("Download all sheets")
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 19
    tab.choose("Question", "rude")
    tab.go("Labels", "Groups")
    tab.see("By site, the two groups differ beyond chance")
    item = tab.rows().get_by_text(re.compile(r"^ticket-\d+$")).first
    name = item.inner_text()
    item.click()
    tab.until(lambda: "page=review" in tab.page.url)
    tab.see(name)


def test_a_model_is_unmarked_and_marked_again(open_tab):
    tab = open_tab(sample="models", page="models")
    tab.see("Yes, llm-large may replace your annotators.")
    tab.choose("Model", "classifier")
    tab.see("No, classifier may not replace your annotators.")
    tab.rows().filter(has_text="A model").filter(has_text="classifier").click()
    tab.press("Mark as a person")
    tab.see("1 annotator looks like a model: classifier.")
    tab.press("Mark them as models")
    tab.until(lambda: tab.rows().filter(has_text="A model").filter(has_not_text="person").count() == 3)
