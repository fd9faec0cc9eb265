"""The pages, their tabs, and the views that each tab stacks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tab:
    name: str
    """What a link calls it."""
    title: str
    views: tuple[str, ...]
    """Each as "module:Class" under `dashboard.views`, so that the state can name pages without importing them."""


PAGES: dict[str, tuple[Tab, ...]] = {
    "Data": (
        Tab("data", "Your files", ("data:DataView",)),
        Tab("gallery", "Samples, public data and projects", ("gallery:GalleryView",)),
    ),
    "Annotators": (
        Tab("annotators", "Who to trust", ("annotators:AnnotatorsView", "annotator_card:AnnotatorCardView")),
        Tab("agreement", "Agreement and rings", ("agreement:AgreementView",)),
        Tab("overrides", "Block, keep and pay", ("overrides:OverridesView",)),
    ),
    "Labels": (
        Tab("labels", "Consensus", ("labels:LabelsView",)),
        Tab("confidence", "How sure", ("confidence:ConfidenceView",)),
        Tab("methods", "Compare methods", ("comparison:ComparisonView",)),
    ),
    "Budget": (
        Tab("budget", "Policies", ("budget:BudgetView",)),
        Tab("plan", "Plan and next batch", ("plan:PlanView",)),
    ),
    "Review": (Tab("review", "Review", ("review:ReviewView",)),),
    "Export": (Tab("export", "Save and export", ("export:ExportView",)),),
    "Learn": (
        Tab("learn", "Lessons", ("learn:LearnView",)),
        Tab("papers", "The papers' figures", ("papers:PapersView",)),
    ),
}

TABS = {tab.name: tab for tabs in PAGES.values() for tab in tabs}
PAGE_OF = {tab.name: page for page, tabs in PAGES.items() for tab in tabs}
