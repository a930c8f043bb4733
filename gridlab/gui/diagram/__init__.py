"""The editor of an MDP that is drawn as a diagram."""
