"""Another person's function, with all that can be known of it before it is run."""

from typing import Any, NamedTuple

from gridlab.own.source import Source

GRIDLAB, GYMNASIUM, OLD_GYM = "GridLab's env", "Gymnasium", "old Gym"
MATRIX, ARRAY, NESTED, TABLE, CHOOSER, WEIGHER = POLICY_FORMS = (
    "chances [state, action]",
    "an array of actions",
    "{state: {action: chance}}",
    "{state: action}",
    "a function that gives an action",
    "a function that gives chances",
)
MODEL_ROLES = ("env", "P", "R", "nS", "nA")


class Parameter(NamedTuple):
    name: str
    role: str
    """Such as 'gamma', or ''."""
    required: bool
    default: Any = None
    """Its default or what the file itself hands it, where that is a plain number, word or truth value."""
    fallback: str = ""
    """For one that is required, the file's own argument, as code."""
    by_place: bool = False


def plain(value: Any) -> Any:
    """As a parameter's `default`."""
    value = value.item() if getattr(value, "ndim", None) == 0 else value
    return value if isinstance(value, bool | int | float | str) else None


class Convention(NamedTuple):
    """How a function is called."""

    env: str
    policy: str = ""
    """The form in which it takes the policy, if that is an argument."""
    rewards: int = 2
    """The axes of an argument R."""

    @property
    def knows_policy(self) -> bool:
        """Whether the function can learn what the policy is. If not, it is taken to evaluate even chances."""
        return bool(self.policy) or self.env == GRIDLAB

    @property
    def one_action(self) -> bool:
        """Whether the policy's form has no room for chances."""
        return self.policy in (ARRAY, TABLE)


class Program(NamedTuple):
    source: Source
    function: str
    """Or '' for a script, whose top level does the work."""
    algorithm: str
    """The built-in algorithm that it is named after, or ''."""
    learns: bool
    predicts: bool
    conventions: tuple[Convention, ...]
    """Those that it may follow, the likeliest first."""
    parameters: tuple[Parameter, ...] = ()
    results: tuple[str, ...] = ()
    """The names of what it returns."""
    pickled: bytes = b""
    """The function itself, if it comes from memory and not from a file."""
    sweep: tuple[int, ...] = ()
    """For such a planner, the line of its loop over sweeps, and the first and last of that loop's body."""
    line: int = 0
    """Where the loop that is meant begins, in a script that holds other algorithms too."""

    @property
    def title(self) -> str:
        return self.function or (f"the loop at {self.source.place(self.line)}" if self.line else self.source.name)

    def parameter(self, role: str) -> Parameter | None:
        return next((one for one in self.parameters if one.role == role), None)

    def in_words(self, convention: Convention) -> str:
        """For a verdict."""
        model = ", ".join(one.name for one in self.parameters if one.role in MODEL_ROLES[1:])
        words = convention.env if self.learns or convention.env == GRIDLAB else "Gym's env.P"
        words = f"the arguments {model}" if self.parameter("P") else words
        return words + f", with the policy as {convention.policy}" * bool(convention.policy)
