"""The table of annotators under the plots."""

import numpy as np
import pandas as pd

from crowdcore.analysis import ClassAnalysis
from crowdcore.quality.judgement import BAD_VERDICTS
from dashboard.components.lens.selection import Selection

FORMATS = {
    "Accuracy": ".0%",
    "Labels": ",.0f",
    "Score S": ".3f",
    "Entropy H": ".3f",
}
INTERVALS = {"Accuracy": ("At least", "At most")}


def scorecard(selection: Selection, analysis: ClassAnalysis | None) -> pd.DataFrame:
    """Indexed by annotator code. Bad verdicts come first, the busiest annotators first among them."""
    table = selection.table
    columns = {"Annotator": table["annotator"]}
    suspect = np.zeros(len(table), dtype=bool)
    if analysis:
        skill = analysis.skill
        suspect = np.isin(analysis.verdict, BAD_VERDICTS)
        columns |= {
            "Verdict": analysis.verdict.astype(object),
            "Accuracy": skill.value,
            "At least": skill.low,
            "At most": skill.high,
        }
    columns |= {
        "Labels": table["n_labels"],
        "ExpertS, at these settings": table["outcome"],
        "Score S": table["score"],
        "Entropy H": table["entropy"],
    }
    return pd.DataFrame(columns).iloc[np.lexsort((-table["n_labels"].to_numpy(), ~suspect))]


def experts_columns(selection: Selection) -> pd.DataFrame:
    """What the download adds to the scorecard: ExpertS's view at the sliders' settings."""
    columns = selection.table[["outcome", "sensitivity", "false_alarm", "entropy", "score"]]
    # The file keeps the words of the method, as the command's files do.
    outcome = columns["outcome"].mask(~columns["outcome"].isin(["blocked", "model"]), selection.fit.outcome)
    return columns.assign(outcome=outcome).add_prefix("experts_")
