"""From a task to what the child process is sent of it."""

import functools
import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from gridlab import exact
from gridlab.engine.task import Task
from gridlab.mdp.dynamics import Starts
from gridlab.own.calling import Job
from gridlab.own.env import Scene
from gridlab.own.messages import Meet
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World


def scene_of(task: Task, settings: Mapping[str, Any]) -> Scene:
    mdp = task.mdp
    states, chances, _ = task.starts(settings.get("starts"))
    most = settings.get("max_episode_steps") or max(1000, 10 * mdp.states)
    policy = task.policy(settings.get("policy", "painted"))
    patient = "policy" in settings and "max_episode_steps" in settings and not settings["max_episode_steps"]
    can_end = exact.can_finish(mdp, policy > 0) if patient else np.zeros(mdp.states, bool)
    starts = Starts.of(states[kept := mdp.deciding[states]], chances[kept])
    return Scene(mdp, policy, starts, most, settings.get("seed", 0), can_end)


def digest_of(scene: Scene) -> bytes:
    """A rewound run compiles its edited worlds anew, so a recording is known by what the world holds."""
    mdp = scene.mdp
    digest = hashlib.sha256(repr((mdp.gamma, scene.max_episode_steps, scene.seed)).encode())
    tables = (part for part in mdp.dynamics if isinstance(part, np.ndarray))
    for table in (*tables, *mdp.starts, mdp.terminal, scene.policy, *scene.starts):
        digest.update(table.tobytes())
    return digest.digest()


def meeting(job: Job) -> Meet:
    return Meet(job._replace(scene=_tiny_scenes()[0]), _tiny_scenes())


@functools.cache
def _tiny_scenes() -> tuple[Scene, Scene]:
    """Five states and four actions, so that a table's axes cannot be mistaken."""
    world = World.from_map("G . S . G", {"G": Tile(1, terminal=True)}, gamma=0.5, slip=0.2, policy=". ← ← → .")
    return scene_of(Task(world), {"policy": "uniform"}), scene_of(Task(world), {})
