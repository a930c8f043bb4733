"""The classroom: the check of a student's algorithm or table, starter files, and worksheets."""

from gridlab.classroom.checking import check_file
from gridlab.classroom.class_sets import ClassSet, class_set
from gridlab.classroom.exercises import STARTERS, starter
from gridlab.classroom.marking import check_table
from gridlab.classroom.verdict import Verdict
from gridlab.classroom.worksheets import Worksheet, worksheet

__all__ = [
    "STARTERS",
    "ClassSet",
    "Verdict",
    "Worksheet",
    "check_file",
    "check_table",
    "class_set",
    "starter",
    "worksheet",
]
