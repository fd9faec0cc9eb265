"""What labels and a reviewer's answers buy, and which to buy next."""

from crowdcore.budget.audit import Audit, audit_accuracy
from crowdcore.budget.batch import NextBatch, next_batch
from crowdcore.budget.frontier import measure_frontier
from crowdcore.budget.plan import Frontier, Option, Plan
from crowdcore.budget.review_queue import Prompt, ReviewQueue

Question = Prompt
"""The earlier name of `Prompt`."""

__all__ = [
    "Audit",
    "Frontier",
    "NextBatch",
    "Option",
    "Plan",
    "Prompt",
    "Question",
    "ReviewQueue",
    "audit_accuracy",
    "measure_frontier",
    "next_batch",
]
