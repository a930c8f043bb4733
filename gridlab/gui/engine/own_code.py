"""What a frame says about a student's run."""

from collections.abc import Iterator

import numpy as np

from gridlab.classroom.beside import Difference
from gridlab.engine.tape import latest_updates
from gridlab.own.env import terminal_values
from gridlab.own.playback import StudentProcess
from gridlab.runs.diagnoses import Cure, Diagnosis
from gridlab.runs.run import Run
from gridlab.wording import figure

PATIENCE = 3.0
"""Seconds of silence before it is mentioned."""


def silence(run: Run) -> float:
    return run.process.recording.silence if isinstance(run.process, StudentProcess) else 0.0


def notes_on(run: Run) -> Iterator[Diagnosis]:
    process, mdp = run.process, run.task.mdp
    if not isinstance(process, StudentProcess):
        return
    if silence(run) > PATIENCE:
        text = f"{process.program.title} has not yielded for a while. It may be in a loop that never ends."
        yield Diagnosis(text, None, Cure("Stop it", stops=True))
    held = process.values - terminal_values(mdp)
    if (odd := mdp.present & (mdp.terminal | mdp.exits) & ~(abs(held) < 1e-9)).any():
        state = int(odd.argmax())
        text = (
            f"Your table holds {figure(held[state])} for the terminal {mdp.label(state)}. Nothing follows a terminal,"
        )
        yield Diagnosis(f"{text} so a target must take it as 0.", odd)


def shift_to(wrong: Difference, run: Run) -> int:
    """From the state's latest update on the built-in's tape to that of the wrong entry."""
    updates = latest_updates(run.process.tape)
    own = updates["state"] == wrong.state
    entry = np.flatnonzero(own & (updates["action"] == wrong.action))
    return int(entry[-1] - np.flatnonzero(own)[-1]) if len(entry) else 0
