"""The settings that several families share. Each has one name everywhere."""

from gridlab.engine.declaration import Setting

MOST = 10**15
DEFAULT_EPISODES = 500

GAMMA = Setting("gamma", "Discount γ", "Overrides the world's discount.", None, float, 0, 1, unset="the world's")
INIT = Setting(
    "init", "Start values", "A number, or random (0 to 1). Terminals start at 0.", 0.0, float, words=("random",)
)
SEED = Setting("seed", "Seed", "The same seed gives the same run.", 0, int, 0, MOST)
POLICY = Setting(
    "policy",
    "Policy",
    "The policy to follow. Cells without painted arrows choose evenly.",
    "painted",
    words=("painted", "uniform", "optimal"),
    basic=True,
)
ALPHA = Setting(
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
ALPHA_DECAY = Setting("alpha_decay", "α decay", "α is multiplied by this after each episode.", 1.0, float, 0, 1, True)
EPSILON = Setting("epsilon", "Exploration ε", "The chance of a random action.", 0.1, float, 0, 1, basic=True)
EPSILON_DECAY = Setting("epsilon_decay", "ε decay", "ε is multiplied by this after each episode.", 1.0, float, 0, 1)
EPISODES = Setting(
    "episodes", "Episodes", "Stop after this many.", None, int, 0, MOST, unset=str(DEFAULT_EPISODES), basic=True
)
STEPS = Setting("steps", "Moves", "Stop after this many moves in all.", None, int, 0, MOST, unset="no limit")
MAX_EPISODE_STEPS = Setting(
    "max_episode_steps",
    "Cut episodes at",
    "An episode is cut after this many moves, and its target is completed with the current estimate.",
    None,
    int,
    1,
    MOST,
    unset="only if it must",
)
STARTS = Setting(
    "starts",
    "Start from",
    "The painted starts, or any cell that is no terminal.",
    "painted",
    words=("painted", "anywhere"),
)
REPLAY = Setting("replay", "Replay", "Learn from a table of transitions instead of sampling.", unset="sample moves")
PLANNING_STEPS = Setting(
    "planning_steps", "Planning steps", "Simulated updates after each real move.", 5, int, 0, 100_000, basic=True
)

EXPERIENCE = (EPISODES, STEPS, MAX_EPISODE_STEPS, STARTS, INIT, GAMMA, SEED, REPLAY)
PREDICTION = (POLICY, ALPHA, ALPHA_DECAY, *EXPERIENCE)
CONTROL = (ALPHA, EPSILON, ALPHA_DECAY, EPSILON_DECAY, *EXPERIENCE)
LIMITS = ("episodes", "steps", "sweeps")
"""The settings that say only when to stop, so that a run can go on when they change."""
