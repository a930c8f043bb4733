"""The worlds on which another person's function is tried, the smallest first.

A planner's rewards are in the tens, so that a mistake stands far out from what a loose threshold leaves. γ stays below
1, where a linear solve and a threshold of θ·(1 − γ)/γ are sound. All have four actions, which much code assumes.
"""

import functools
import random
from typing import Any, NamedTuple

import numpy as np

from gridlab import exact
from gridlab.engine.task import Task
from gridlab.mdp.lines import lines_of
from gridlab.mdp.model import MDP, Problem
from gridlab.mdp.space import Space
from gridlab.own.env import Scene
from gridlab.own.program import Convention
from gridlab.own.scenes import scene_of
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World

LENGTH = 10
PARKING = LENGTH
"""A learner's world is a chain of states. This one stands aside, and every move from it ends the episode."""
_ACTIONS = ("up", "right", "down", "left")


class Trial(NamedTuple):
    task: Task
    shows: str = ""
    """What must be wrong with a planner that is right on the worlds before this one, and wrong here."""
    topic: str = "target"
    cut: int | None = None
    repeats: bool = False
    """As in a `Scene`. Only one trial has it, after the same world without, so that a failure there has one cause."""

    @property
    def world(self) -> Problem:
        return self.task.problem

    def scene(self, convention: Convention, seed: int = 0) -> Scene:
        """With the policy that a function of this convention is to evaluate."""
        scene = scene_of(self.task, {"seed": seed, "max_episode_steps": self.cut})
        scene = scene._replace(repeats=self.repeats, as_chosen=True)
        if convention.one_action:
            mdp, each = self.task.mdp, np.eye(len(self.world.actions))
            policy = each[scene.policy.argmax(1)]
            if mdp.gamma == 1 and not exact.can_finish(mdp, policy > 0)[mdp.deciding].all():  # no loop would end on it
                policy = each[self.task.truth().policy.argmax(1)]
            return scene._replace(policy=policy)
        return scene if convention.knows_policy else scene._replace(policy=self.task.policy("uniform"))


def _grid(name: str, rows: str, a: float, b: float = 0, shows: str = "", topic: str = "target", **rules: Any) -> Trial:
    """Rows are separated by /. A and B are terminals with these rewards, and C is a cliff."""
    tiles = {"A": Tile(a, terminal=True), "B": Tile(b, terminal=True), "C": Tile(-30, restart=True)}
    if "policy" in rules:
        rules["policy"] = rules["policy"].replace("/", "\n")
    used = {letter: tile for letter, tile in tiles.items() if letter in rows}
    world = World.from_map(rows.replace("/", "\n"), used, **{"name": name, "gamma": 0.8} | rules)
    return Trial(Task(world), shows, topic)


@functools.cache
def planning_trials() -> list[Trial]:
    sums = "It is right where each move has one outcome, and wrong where it has several. Add up all of them, each "
    sums += "times its probability: Σ p·(r + γ·V(s′))."
    soon = "It is right on the small worlds, and stops before the values have crossed a long one. Sweep until no "
    soon += "value changes by more than θ."
    backup = "The backup is wrong even beside a terminal. An action's value is Σ p·(r + γ·V(s′))."
    ahead = "It is right beside a terminal, and wrong where the next state's value counts: r + γ·V(s′)."
    several = "It is right where one action matters, and wrong where several do. Look at how they are put together."
    twice = "An action's outcomes can name the same next state twice, as in FrozenLake, and one of them is lost. "
    twice += "Add their probabilities up: += and not =."
    corridor = _grid("Icy corridor", "A . . . B", 20, 60, slip=0.6, gamma=0.9, policy=". → → → .")
    return [
        _grid("One step", "A .", 40, 0, backup, policy=". ←"),
        _grid("Only losses", "A .", -30, 0, backup, step_reward=-10, policy=". ←"),
        _grid("Two steps", "A . .", 40, 0, ahead, policy=". ← ←"),
        _grid("Near or far", "A . . B", 20, 40, several, step_reward=-15, policy=". ←→ → ."),
        _grid("Far losses", "A . . B", -20, -40, step_reward=-10, gamma=0.7, policy=". ←→ ← ."),
        _grid("Every way", ". . . / . A . / . . B", 40, -20, step_reward=-3, gamma=0.6),
        _grid("Ties", ". . . / . # . / . . A", 40, policy="→↓ → ↓ / ↓ . ↓ / → → ."),
        _grid(
            "Long way", ". " * 21 + "A" + " ." * 21, 50, 0, soon, "stopping", gamma=0.93,
            policy="→ " * 21 + "." + " ←" * 21,
        ),
        _grid("Slippery", "A . B", -20, 40, sums, slip=0.4, policy=". → ."),
        _grid("Patient", "B B B B / B . . A / B B B B", 40, -20, gamma=0.98, slip=0.4, step_reward=-2),
        _grid("Cliff", ". . . . / . . . . / S C C A", 50, slip=0.2, step_reward=-2, gamma=0.75),
        _grid("Paid on leaving", ". . . A / . # . B / . . . .", 50, -60, slip=0.4, step_reward=-1, pay="leave"),
        _grid("Close calls", "B . . . . / . . . # . / . . . . A", 90, 35, slip=0.3, step_reward=-6, gamma=0.7),
        corridor,
        corridor._replace(shows=twice, repeats=True),
    ]  # fmt: skip


def _chain(name: str, gamma: float, outcomes: Any) -> Trial:
    """`outcomes(s, a)` gives (chance, states onward, reward). The two states after the parking are terminals."""
    lines = [
        (s, a, s + onward if s + onward < LENGTH else PARKING + 1 + a % 2, chance, reward)
        for s in range(LENGTH + 1)
        for a in range(len(_ACTIONS))
        for chance, onward, reward in outcomes(s, a)
    ]
    start, policy = np.zeros(LENGTH + 3), np.zeros((LENGTH + 3, len(_ACTIONS)))
    start[[0, 1, PARKING]] = 0.7, 0.25, 0.05
    for s in range(LENGTH + 1):
        policy[s, [s % 4, (s + 1 + s // 4) % 4]] = 0.75, 0.25
    table = lines_of(*map(np.array, zip(*lines, strict=True)))
    return Trial(Task(MDP.from_lines(table, Space(LENGTH + 3), _ACTIONS, gamma, start, name, {"policy": policy})))


def _noisy(name: str, gamma: float, low: int, high: int) -> Trial:
    """Most moves go on by a state or two. Some stay, which tells a first visit from a last one."""
    draws = random.Random(name)

    def outcomes(s: int, a: int) -> list[tuple[float, int, int]]:
        mean, ways = draws.randint(low, high), ((0.12, 0), (0.6 - 0.1 * a, 1), (0.2 + 0.1 * a, 2), (0.08, LENGTH))
        return [(chance / 3, onward, mean + off + onward % 3) for chance, onward in ways for off in (-4, 0, 3)]

    return _chain(name, gamma, outcomes)


@functools.cache
def learning_trials() -> list[Trial]:
    return [_noisy("Gains and losses", 0.8, -4, 6), _noisy("Only losses", 0.6, -11, -6)]


@functools.cache
def exploring_trial(pay: float) -> Trial:
    """Whichever action is tried first looks best from then on."""
    return _chain("Every move pays", 0.5, lambda s, a: [(0.5, 1, pay), (0.5, 2, pay)])


@functools.cache
def choosing_trial() -> Trial:
    """Each state has one good action, and its neighbours have another."""
    return _chain("One good move", 0.2, lambda s, a: [(0.5, on, (2, -4, -8, -6)[(a - s - 1) % 4]) for on in (1, 2)])
