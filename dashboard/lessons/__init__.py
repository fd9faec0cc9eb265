"""The lessons of the Learn page: words, formulas, and charts as numbers. One file each, and no widgets."""

from dashboard.lessons import budget, em, entropy, ring, rounds, spammers, weights

LESSONS = (spammers.LESSON, em.LESSON, entropy.LESSON, rounds.LESSON, weights.LESSON, ring.LESSON, budget.LESSON)
