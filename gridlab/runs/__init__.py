"""An algorithm on a task through time: its curves, its history, and what can be said about it."""
