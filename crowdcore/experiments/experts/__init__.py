"""The tables and figures of Wolley and Quafafou's "Scalable Expert Selection when Learning from Noisy Labelers"."""

from crowdcore.experiments.experts import figures, tables
from crowdcore.experiments.result import Experiment

# The three tables share their trials, which the first of them to run pays for.
EXPERIMENTS = (
    Experiment("experts-table-1", "ExpertS Table I: quality of the labels", tables.table_1, cost=20),
    Experiment("experts-table-2", "ExpertS Table II: time", tables.table_2, cost=0.1),
    Experiment("experts-table-3", "ExpertS Table III: spammers detected", tables.table_3, cost=0.1),
    Experiment("experts-figure-1", "ExpertS Figure 1: the ROC map", figures.figure_1, cost=0.1),
    Experiment("experts-figure-2", "ExpertS Figure 2: entropy", figures.figure_2, cost=0.1),
    Experiment("experts-figure-3", "ExpertS Figure 3: more annotators", figures.figure_3, cost=30),
    Experiment("experts-figure-4", "ExpertS Figure 4: more spammers", figures.figure_4, cost=25),
)
