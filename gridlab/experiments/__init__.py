"""Comparisons: a set-up names variants, an experiment runs each for many seeds, and a comparison sums them up."""

from gridlab.experiments.comparison import Comparison
from gridlab.experiments.experiment import Experiment, compare, setup_for
from gridlab.experiments.metrics import METRICS, PLOTS
from gridlab.experiments.setup import Setup
from gridlab.experiments.setup_file import is_setup, read_setup, write_setup
from gridlab.experiments.shelf import lessons, shipped_setups
from gridlab.experiments.variants import Variant

load_setup, save_setup = read_setup, write_setup

__all__ = [
    "METRICS",
    "PLOTS",
    "Comparison",
    "Experiment",
    "Setup",
    "Variant",
    "compare",
    "is_setup",
    "lessons",
    "load_setup",
    "read_setup",
    "save_setup",
    "setup_for",
    "shipped_setups",
    "write_setup",
]
