"""The grid worlds that come with GridLab: those in `builtin`, and generated ones."""
