"""An actor: a softmax policy over preferences h(s, a) = θ(a)·x(s), and the gradient step on them.

A table is the case of one feature for each state, so all of this is written once.
"""
