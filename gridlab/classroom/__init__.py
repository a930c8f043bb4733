"""The classroom: the check of a student's algorithm or table, marking a class, starter files, and worksheets."""

from gridlab.classroom.checking import check_file
from gridlab.classroom.class_sets import ClassSet, class_set
from gridlab.classroom.exercises import STARTERS, starter
from gridlab.classroom.marking import check_table
from gridlab.classroom.marks import Mark, Marks
from gridlab.classroom.verdict import Verdict
from gridlab.classroom.whole_class import mark
from gridlab.classroom.worksheets import Worksheet, worksheet

__all__ = [
    "STARTERS",
    "ClassSet",
    "Mark",
    "Marks",
    "Verdict",
    "Worksheet",
    "check_file",
    "check_table",
    "class_set",
    "mark",
    "starter",
    "worksheet",
]
