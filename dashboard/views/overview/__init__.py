"""The first page: the state of the study, what to do next, and the four plots."""
