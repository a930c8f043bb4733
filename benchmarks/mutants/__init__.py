"""Measure the check on mutants of right solutions."""
