"""Figures 2 to 7 of Hao, Hoi, Miao and Zhao, "Active Crowdsourcing for Annotation"."""

from functools import partial

from crowdcore.experiments.balea.figures import by_cheaters, framework, when_to_query, who_on_one, who_on_others
from crowdcore.experiments.result import Experiment

EXPERIMENTS = (
    Experiment("balea-figure-2", "BALEA Figure 2: accuracy as group-cheaters are added", by_cheaters, 30),
    Experiment("balea-figure-3", "BALEA Figure 3: whom to ask, with 0 to 10 cheaters", who_on_one, 5),
    Experiment("balea-figure-4", "BALEA Figure 4: whom to ask, on the other crowds", who_on_others, 10),
    Experiment("balea-figure-5", "BALEA Figure 5: when to query, with EW", partial(when_to_query, "ew"), 5),
    Experiment("balea-figure-6", "BALEA Figure 6: when to query, with GF", partial(when_to_query, "gf"), 5),
    Experiment("balea-figure-7", "BALEA Figure 7: both rules, against the whole budget", framework, 10),
)
