"""GridLab: a laboratory for tabular reinforcement learning."""
