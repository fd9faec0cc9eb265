"""Projects: a dataset with the user's settings and decisions, as a file and as autosaved work."""

from dashboard.projects.archive import SUFFIX, is_project, project_bytes, read_project
from dashboard.projects.batches import check_batch
from dashboard.projects.rereading import carry_over, with_reading
from dashboard.projects.work import Project, Work

__all__ = [
    "SUFFIX",
    "Project",
    "Work",
    "carry_over",
    "check_batch",
    "is_project",
    "project_bytes",
    "read_project",
    "with_reading",
]
