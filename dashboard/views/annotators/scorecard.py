"""The table of annotators under the plots."""

import numpy as np
import pandas as pd

from crowdcore.analysis import ClassAnalysis
from crowdcore.quality.judgement import BAD_VERDICTS
from dashboard.views.annotators.legend import EXPERTS_WORDS
from dashboard.views.annotators.selection import Selection

FORMATS = {
    "Accuracy": ".0%",
    "At least": ".0%",
    "At most": ".0%",
    "Labels": ",.0f",
    "Score S": ".3f",
    "Entropy H": ".3f",
}


def scorecard(selection: Selection, analysis: ClassAnalysis | None) -> pd.DataFrame:
    """Indexed by annotator code. Bad verdicts come first, the busiest annotators first among them."""
    table = selection.table
    columns = {"Annotator": table["annotator"], "Labels": table["n_labels"]}
    suspect = np.zeros(len(table), dtype=bool)
    if analysis:
        verdicts = analysis.assessment
        suspect = np.isin(verdicts.verdict, list(BAD_VERDICTS))
        columns |= {
            "Verdict": verdicts.verdict.astype(object),
            "Accuracy": verdicts.accuracy,
            "At least": verdicts.low,
            "At most": verdicts.high,
        }
    outcome = table["outcome"].replace(EXPERTS_WORDS)
    columns |= {"ExpertS": outcome, "Score S": selection.fit.score, "Entropy H": table["entropy"]}
    return pd.DataFrame(columns).iloc[np.lexsort((-table["n_labels"].to_numpy(), ~suspect))]


def experts_columns(selection: Selection) -> pd.DataFrame:
    """What the download adds to the scorecard: ExpertS's view at the sliders' settings."""
    columns = selection.table[["outcome", "sensitivity", "false_alarm", "entropy"]]
    return columns.assign(score=selection.fit.score).add_prefix("experts_")
