"""Linear features: a value is w·x(s), and an update steps the weights. They join a kernel by hooks.

An algorithm takes part with the settings `FEATURE_SETTINGS` and `learner=with_features`. Its kernel stays as it is.
"""
