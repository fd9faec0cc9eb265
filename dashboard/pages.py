"""The pages and their tabs. A view names the tab that it stands on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tab:
    name: str
    """What a link calls it."""
    title: str
    needs: str = ""
    """Why the tab has nothing to show for the kinds of question that none of its views serve."""


_ONE_RIGHT = "it needs a question with one right answer among some classes"

PAGES: dict[str, tuple[Tab, ...]] = {
    "Overview": (Tab("overview", "Overview"),),
    "Data": (Tab("data", "Your files"), Tab("gallery", "Samples, public data and projects")),
    "Annotators": (
        Tab("annotators", "Who to trust"),
        Tab("questions", "By question"),
        Tab("time", "Over time", "it follows answers that can be compared from batch to batch"),
        Tab("agreement", "Agreement and rings", "the ranking already shows how firmly people agree"),
        Tab("models", "Models"),
        Tab("overrides", "Block, keep and pay"),
    ),
    "Labels": (
        Tab("labels", "Consensus"),
        Tab("confidence", "How sure", "the Consensus tab already gives each result with its uncertainty"),
        Tab("instructions", "What confuses people", "it counts which classes are taken for which"),
        Tab("groups", "Groups", "it compares the answers given in groups of items or of annotators"),
        Tab("methods", "Compare methods", f"this kind has one model, and to compare methods {_ONE_RIGHT}"),
    ),
    "Budget": (
        Tab("plan", "Plan and next batch"),
        Tab("budget", "Policies", f"to count a policy's mistakes {_ONE_RIGHT}"),
    ),
    "Review": (Tab("review", "Review"),),
    "Export": (Tab("export", "Save and export"),),
    "Learn": (Tab("learn", "Lessons"), Tab("papers", "The papers' figures")),
}

TABS = {tab.name: tab for tabs in PAGES.values() for tab in tabs}
PAGE_OF = {tab.name: page for page, tabs in PAGES.items() for tab in tabs}
