"""The settings that several families share. Each has one name everywhere."""

from gridlab.formats.state_tables import PolicyTable, ValueTable
from gridlab.formats.transitions import Replay
from gridlab.setting import Setting

MOST = 10**15
DEFAULT_EPISODES = 500

GAMMA = Setting[float | None](
    "gamma", "Discount γ", "Overrides the world's discount.", None, float, 0, 1, unset="the world's"
)
INIT = Setting[float | str | ValueTable](
    "init",
    "Start values",
    "A number, random (0 to 1), or a table. Terminals start at 0.",
    0.0,
    float,
    words=("random",),
    table=ValueTable.of,
)
SEED = Setting[int]("seed", "Seed", "The same seed gives the same run.", 0, int, 0, MOST)
POLICY = Setting[str | PolicyTable](
    "policy",
    "Policy",
    "The policy to follow. Where the problem has none painted or given, it chooses evenly.",
    "painted",
    words=("painted", "uniform", "optimal"),
    basic=True,
    table=PolicyTable.of,
)
BEHAVIOUR = Setting[str | PolicyTable](
    "behaviour",
    "Behaviour",
    "The policy to act by, while another is learned about.",
    "painted",
    words=("painted", "uniform"),
    table=PolicyTable.of,
)
ALPHA = Setting[float | str](
    "alpha",
    "Step size α",
    "How far an estimate moves toward its target. 1/n gives the running mean.",
    0.1,
    float,
    0,
    1,
    above=True,
    words=("1/n",),
    basic=True,
)
ALPHA_DECAY = Setting[float](
    "alpha_decay", "α decay", "α is multiplied by this after each episode.", 1.0, float, 0, 1, True
)
ALPHA_POWER = Setting[float](
    "alpha_power",
    "Power w in 1/nʷ",
    "Below 1, steps shrink more slowly, so that early targets are forgotten sooner. Above 0.5 it still converges.",
    1.0,
    float,
    0,
    1,
    when=("alpha", "1/n"),
)
EPISODES = Setting[int | None](
    "episodes", "Episodes", "Stop after this many.", None, int, 0, MOST, unset=str(DEFAULT_EPISODES), basic=True
)
STEPS = Setting[int | None](
    "steps", "Moves", "Stop after this many moves in all.", None, int, 0, MOST, unset="no limit"
)
MAX_EPISODE_STEPS = Setting[int | None](
    "max_episode_steps",
    "Cut episodes at",
    "An episode is cut after this many moves, and its target is completed with the current estimate.",
    None,
    int,
    1,
    MOST,
    unset="only if it must",
)
STARTS = Setting[str](
    "starts",
    "Start from",
    "The problem's own starts, or any state that is no terminal.",
    "painted",
    words=("painted", "anywhere"),
)
REPLAY = Setting[Replay | None](
    "replay", "Replay", "Learn from a table of transitions instead of sampling.", unset="sample moves", read=Replay.of
)
PLANNING_STEPS = Setting[int](
    "planning_steps", "Planning steps", "Simulated updates after each real move.", 5, int, 0, 100_000, basic=True
)

THETA = Setting[float](
    "theta", "Threshold θ", "Stop once a sweep's largest change is below this.", 1e-4, float, 0, above=True
)
SWEEPS = Setting[int | None](
    "sweeps", "Sweeps", "Stop after this many at the latest.", None, int, 0, MOST, unset="no limit"
)
ORDER = Setting[str](
    "order",
    "Order",
    "In place uses each new value at once. Synchronous reads only the sweep before.",
    "in-place",
    words=("in-place", "synchronous"),
    basic=True,
)
EVALUATION_SWEEPS = Setting[int | None](
    "evaluation_sweeps", "Sweeps a round", "Cut each evaluation short.", None, int, 1, MOST, unset="until θ", basic=True
)
VISITS = Setting[str](
    "visits",
    "Visits",
    "Count a state's first visit in an episode, or every one.",
    "first",
    words=("first", "every"),
    basic=True,
)
WEIGHTING = Setting[str](
    "weighting",
    "Weighting",
    "Ordinary sampling is unbiased but varies wildly. Weighted divides by the sum of the weights.",
    "ordinary",
    words=("ordinary", "weighted"),
    basic=True,
)
GREEDY_AMONG = Setting[str](
    "greedy_among",
    "Greedy among",
    "The actions that the target policy picks from. With all, as in the book, a high start value can block learning.",
    "learned",
    words=("learned", "all"),
)

PLANNING = (ORDER, THETA, SWEEPS, INIT, GAMMA, SEED)
EXPERIENCE = (EPISODES, STEPS, MAX_EPISODE_STEPS, STARTS, INIT, GAMMA, SEED, REPLAY)
PREDICTION = (POLICY, ALPHA, ALPHA_DECAY, ALPHA_POWER, *EXPERIENCE)
LIMITS = ("episodes", "steps", "sweeps")
"""The settings that say only when to stop, so that a run can go on when they change."""
