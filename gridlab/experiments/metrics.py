"""What can be measured and plotted, by the names that files and commands use."""

METRICS = {
    "rms_error": "RMS error",
    "return": "Return",
    "length": "Moves in an episode",
    "undiscounted_return": "Undiscounted return",
    "total_reward": "Total reward",
    "regret": "Regret",
    "optimal_actions": "Share of optimal actions",
    "delta": "Largest change",
    "policy_value": "True value of the policy",
    "greedy_value": "True value of the greedy policy",
    "estimate": "Estimate",
    "squared_error": "Squared error",
    "first_action": "Share of first moves",
}
HIGHER_IS_BETTER = ("return", "undiscounted_return", "total_reward", "optimal_actions", "policy_value", "greedy_value")
LOWER_IS_BETTER = ("rms_error", "length", "regret", "squared_error")
EARNED = ("policy_value", "greedy_value")
"""The metrics that take an exact evaluation."""
BY_EPISODE = ("return", "undiscounted_return", "length", "optimal_actions", "first_action")
"""The metrics that are known only once an episode has ended."""
AT_CELL = ("estimate", "squared_error")
"""The metrics of a set-up's `cell`."""

PLOTS = {
    "curves": "Learning curves",
    "study": "Parameter study",
    "bias-variance": "Bias² and variance",
    "estimates": "Estimates along a row",
    "weights": "Weights",
}
