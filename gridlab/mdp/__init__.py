"""Markov decision processes as flat arrays: all that algorithms and the exact solver know of a world."""
