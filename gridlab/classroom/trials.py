"""The worlds on which a student's function is tried, the smallest first.

Rewards are in the tens, so that a mistake stands far out from what a loose threshold leaves. At γ = 1 every policy
finishes, since the textbook's policy iteration may start from any.
"""

from typing import Any, NamedTuple

from gridlab.engine.task import Task
from gridlab.own.env import Scene
from gridlab.own.playback import scene_of
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World


class Trial(NamedTuple):
    world: World
    task: Task
    cut: int | None
    """The moves after which episodes are cut, where that is the point."""

    def scene(self, seed: int) -> Scene:
        """With an odd seed the actions are listed backward, so that a function that fixes its own seed still varies."""
        task = Task(self.world.replace(actions=self.world.actions[::-1])) if seed % 2 else self.task
        return scene_of(task, {"seed": seed, "max_episode_steps": self.cut})


def _trial(
    name: str, rows: str, a: float, b: float = 0, noise: float = 0, cut: int | None = None, **rules: Any
) -> Trial:
    """Rows are separated by /. A and B are terminals with these rewards, and C is a cliff."""
    tiles = {"A": Tile(a, noise, terminal=True), "B": Tile(b, noise, terminal=True), "C": Tile(-30, restart=True)}
    if "policy" in rules:
        rules["policy"] = rules["policy"].replace("/", "\n")
    used = {letter: tile for letter, tile in tiles.items() if letter in rows}
    world = World.from_map(rows.replace("/", "\n"), used, **{"name": name, "gamma": 0.8} | rules)
    return Trial(world, Task(world), cut)


def planning_trials() -> list[Trial]:
    return [
        _trial("One step", "A .", 40),
        _trial("Only losses", "A .", -30, step_reward=-10),
        _trial("Two steps", "A . .", 40, policy=". ← ←"),
        _trial("Slippery", "A . B", -20, 40, slip=0.4, policy=". → ."),
        _trial("Near or far", "A . . B", 20, 40, step_reward=-15, policy=". ←→ → ."),
        _trial("Far losses", "A . . B", -20, -40, step_reward=-10, gamma=0.7, policy=". ←→ ← ."),
        _trial(
            "No discount", ". . A / B B B", 40, -20, gamma=1, slip=0.2, step_reward=-2, actions=["right", "down"],
            policy="→ →↓ . / . . .",
        ),
        _trial("Ties", ". . . / . # . / . . A", 40, policy="→↓ → ↓ / ↓ . ↓ / → → ."),
        _trial("Cliff", ". . . . / . . . . / S C C A", 50, slip=0.2, step_reward=-2, gamma=0.75),
        _trial("Paid on leaving", ". . . A / . # . B / . . . .", 50, -60, slip=0.4, step_reward=-1, pay="leave"),
    ]  # fmt: skip


def learning_trials(control: bool) -> list[Trial]:
    """Most have a single action and no chance, so that every right learner heads for the same numbers."""
    left, both = ["left"], ["left", "right"]
    following = [_trial("Painted policy", "A S . B", -10, 10, policy=". → → .")]
    choosing = [
        _trial("Round a corner", "A . / # S", 10, step_reward=-1, actions=["left", "up"]),
        _trial("Near or far", "A . . B", -24, -12, step_reward=-16, gamma=0.5, actions=both),
    ]
    return [
        _trial("One step", "A .", 10, actions=left),
        _trial("Two steps", "A . S", 10, step_reward=1, gamma=0.5, actions=left),
        _trial("Only losses", "A . S", -10, step_reward=-2, gamma=0.7, actions=left),
        _trial("Cut short", "S", 0, step_reward=5, gamma=0.5, cut=1, actions=left),
        _trial("Slippery", "A . B", 10, 10, noise=1, slip=0.6, step_reward=-2, actions=left),
        _trial("Noisy rewards", "A . . B", -10, 10, noise=1, actions=both),
        *(choosing if control else following),
        _trial("No discount", "A / . / . / S", 10, gamma=1, step_reward=-2, actions=["up"]),
    ]


def exploring_trial(cut: int) -> Trial:
    """Whichever action is tried first looks best from then on."""
    tiles = {"P": Tile(5, jump=(0, 1)), "Q": Tile(5, jump=(0, 0))}
    world = World.from_map("P Q", tiles, name="Every move pays", gamma=0.5, actions=["left", "right"])
    return Trial(world, Task(world), cut)
