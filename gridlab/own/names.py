"""What people call their functions, parameters and tables."""

import re

VALUES, ACTION_VALUES, POLICY, OTHER = "values", "action values", "policy", "other"

CHOOSING = frozenset({"max", "amax", "nanmax", "maximum", "argmax", "nanargmax", "argmin", "argsort", "sorted"})
CHOOSING |= {"idxmax", "exp", "softmax"}
"""The functions by which a learner prefers one action to another."""

_COUNT = "(n|nb|no|noof|nr|num|numof|number|numberof|total|max)"
_ROLES = {
    "env": "env|environment|gymenv",
    "P": "p|t|transitions?|(trans|transition)(model|matrix|probs?|probabilities|function)|dynamics",
    "R": "r|rewards?|reward(matrix|function)",
    "nS": f"{_COUNT}(s|states?|obs)|state(size|count|spacesize)",
    "nA": f"{_COUNT}(a|actions?)|action(size|count|spacesize)",
    "policy": "(target|given)?(policy|pi|π)(fn|func|function)?",
    "gamma": "gamma|γ|gam|discount(ing)?(factor|rate)?|discountgamma",
    "alpha": "alpha|α|lr|learning?rate|learnrate|stepsize",
    "epsilon": "(start|initial|init|max)?(epsilon|eps|ε|explorationrate)(start|init|0|max)?",
    "theta": "theta|θ|a?tol|tolerance|thresh(old)?",
    "episodes": f"{_COUNT}?(train|training)?(episodes|episode|epochs)(count|num)?|{_COUNT}eps?",
    "max_steps": "max(episode|ep)?(steps?|t|len|length)(perepisode)?",
    "max_iterations": f"{_COUNT}?(iters?|iterations?)|{_COUNT}sweeps",
    "sweeps": "sweeps",
    "n": "n|nsteps?",
    "seed": "(random)?seed",
}
_ALGORITHMS = {
    "double-q": "doubleq(learn(ing)?)?",
    "expected-sarsa": "exp(ected)?sarsa",
    "n-step-sarsa": "nsteps?sarsa|sarsansteps?",
    "n-step-td": "nsteps?(td|temporaldifference)|tdnsteps?|tdn",
    "q-learning": "qlearn(ing|er)?|sarsamax",
    "sarsa": "sarsa0?",
    "mc-control": "(mc|montecarlo)(control|es|exploringstarts)|(gliemc|gliemontecarlo)",
    "mc": "mc|montecarlo",
    "td0": "(td|temporaldifference)(0|zero)?",
    "value-iteration": "valueiter(ation)?|vi",
    "policy-iteration": "policyiter(ation)?",
    "policy-evaluation": "policyeval(uation)?",
}
_TRIMMINGS = re.compile(
    "my|run|train|do|tabular|iterative|inplace|a?sync(hronous)?|onpolicy|(first|every)visit|constantalpha|incremental|"
    "(epsilon|eps|e)(greedy|soft)|glie|prediction|predict|control|learning|algorithm|algo|agent|solver|solve|v\\d|with"
)
_TABLES = {
    OTHER: "rewards?|returns?|lengths?|stats|history|hist|deltas?|errors?|steps|counts?|counter|n|visits?|sums?|"
    "totals?|scores?|episodes?|logs?|trace|track|snapshots|iterations?|iters?|wins|c|p|r|t|epsilons?|alphas?|seen|model",
    POLICY: "policy|policies|pi|π|pol|actions?|greedy",
    ACTION_VALUES: "q[12ab]?|q(table|values?|s|sa|func)",
    VALUES: "v|vs|u|values?|vals?|utility|utilities|vf|j|estimates?|table",
}


def names_code(path: object) -> re.Match[str] | None:
    """For such as 'mine.py' or 'mine.ipynb:sarsa', the file and the function."""
    return re.fullmatch(r"(?is)(.*\.(?:py|ipynb))(?::(\w+))?", str(path))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def words_of(name: str) -> list[str]:
    return re.split(r"[\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def role_of(name: str, learns: bool = True) -> str:
    """What a parameter or a constant of this name stands for, or ''. To a planner, ε is a threshold."""
    if name in ("S", "A"):
        return "n" + name
    role = next((role for role, spelling in _ROLES.items() if re.fullmatch(spelling, _plain(name))), "")
    return role if learns else {"epsilon": "theta", "episodes": "", "n": "", "alpha": ""}.get(role, role)


def counts_moves(name: str, default: object) -> bool:
    """Whether a parameter is the number of all moves. A small one is more likely an n, or the length of an episode."""
    named = re.fullmatch(f"(?!max){_COUNT}?(train|training)?(time)?steps", _plain(name))
    return bool(named) and isinstance(default, int) and default > 200


def algorithm_named(name: str) -> str:
    """The algorithm of a name such as run_q_learning or first_visit_mc, or ''. Not so plot_sarsa or sarsa_update."""
    for algorithm, spelling in _ALGORITHMS.items():
        if (found := re.search(spelling, plain := _plain(name))) and not _TRIMMINGS.sub(
            "", plain[: found.start()] + plain[found.end() :]
        ):
            return "mc-control" if algorithm == "mc" and re.search("control|greedy|soft", plain) else algorithm
    return ""


def algorithm_within(name: str) -> str:
    """The same from a longer name, such as that of the file hw2_q_learning_final."""
    words = words_of(name)
    spans = ((first, first + size) for size in (4, 3, 2, 1) for first in range(len(words) - size + 1))
    return next(filter(None, (algorithm_named("".join(words[first:last])) for first, last in spans)), "")


def names_a_table(name: str) -> bool:
    return table_named(name) not in ("", OTHER)


def table_named(name: str) -> str:
    """What a variable of this name holds: VALUES, ACTION_VALUES, POLICY, OTHER things, or '' if it does not say."""
    words = words_of(name.rpartition(".")[2].partition("[")[0])
    if re.fullmatch("(state_?)?action_?val(ue)?s?(_?function)?", "_".join(words)):
        return ACTION_VALUES
    kinds = [kind for kind, spelling in _TABLES.items() if any(re.fullmatch(spelling, word) for word in words)]
    # V_pi holds values, and Q_history many tables.
    first = next((kind for kind in kinds if re.fullmatch(_TABLES[kind], words[0])), "")
    return "" if not kinds else first if first in (VALUES, ACTION_VALUES) and OTHER not in kinds else kinds[0]
