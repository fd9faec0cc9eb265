"""Projects: a dataset with the user's settings and decisions, as a file and as autosaved work."""

from dashboard.files.project.archive import SUFFIX, is_project, project_bytes, read_project
from dashboard.files.project.rereading import carry_over, with_reading
from dashboard.files.project.work import Decisions, Project, Work

__all__ = [
    "SUFFIX",
    "Decisions",
    "Project",
    "Work",
    "carry_over",
    "is_project",
    "project_bytes",
    "read_project",
    "with_reading",
]
