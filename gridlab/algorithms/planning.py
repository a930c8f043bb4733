from gridlab.engine.declaration import Algorithm
from gridlab.engine.planner import EVALUATION_SWEEPS, PLANNING, Evaluation, Improvement, Planner, PolicyIteration
from gridlab.engine.settings import POLICY

LOOK_AHEAD = "Σ p(s′, r | s, a)·[r + γ·V(s′)]"

ALGORITHMS = [
    Algorithm(
        "policy-evaluation",
        "Policy evaluation",
        "planning",
        1,
        "Finds what each cell is worth if you follow the policy.",
        f"V(s) ← Σ π(a | s) {LOOK_AHEAD}",
        (POLICY, *PLANNING),
        Evaluation,
    ),
    Algorithm(
        "policy-improvement",
        "Policy improvement",
        "planning",
        2,
        "Evaluates the policy, then makes one pass that points each arrow at its best action.",
        f"π(s) ← argmaxₐ {LOOK_AHEAD}",
        (POLICY, *PLANNING),
        Improvement,
    ),
    Algorithm(
        "policy-iteration",
        "Policy iteration",
        "planning",
        3,
        "Evaluates and improves in turn, until the policy stays the same.",
        f"π(s) ← argmaxₐ {LOOK_AHEAD}",
        (POLICY.but(help="The policy to start from."), EVALUATION_SWEEPS, *PLANNING),
        PolicyIteration,
    ),
    Algorithm(
        "value-iteration",
        "Value iteration",
        "planning",
        4,
        "Gives each cell the value of its best action, sweep after sweep.",
        f"V(s) ← maxₐ {LOOK_AHEAD}",
        PLANNING,
        Planner,
    ),
]
