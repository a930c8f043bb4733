"""A run as an animated GIF."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from PIL import Image

from gridlab import disk
from gridlab.engine.tape import blank_tape
from gridlab.gui.drawing.pages import drawing, to_image
from gridlab.gui.drawing.scale import Scale
from gridlab.runs.run import TAPE, Run
from gridlab.runs.snapshot import of_run


def write_gif(runs: Mapping[str, Run], path: disk.FilePath, view: str, level: int, frames: int) -> None:
    """Runs stand side by side under their names. `level` is a place in their units."""
    units = [run.unit_at(level) for run in runs.values()]
    last = max(run.position(unit) for run, unit in zip(runs.values(), units, strict=True))
    moments = np.unique(np.linspace(0, last, frames).round().astype(int)).tolist()

    def retraced() -> Iterator[tuple[Run, ...]]:
        return zip(
            *(_retraced(run, unit, moments) for run, unit in zip(runs.values(), units, strict=True)), strict=True
        )

    # One colour scale must span every frame, so the runs are gone over twice.
    scales = [Scale.of([of_run(twin, view == "action-values") for twin in twins], view) for twins in retraced()]
    scale = replace(scales[-1], low=min(one.low for one in scales), high=max(one.high for one in scales[1:] or scales))
    pictures: list[Image.Image] = []
    for index, twins in zip(moments, retraced(), strict=True):
        shots = {f"{name}, {unit} {index:,}": of_run(twin) for name, unit, twin in zip(runs, units, twins, strict=True)}
        image = to_image(*drawing(shots, view, scale, side=640), density=1)
        picture = Image.frombytes("RGB", (image.width(), image.height()), bytes(image.constBits()), "raw", "BGRX")
        if pictures and picture.size != pictures[0].size:  # an edit has changed a diagram's outline
            picture = picture.resize(pictures[0].size)
        pictures.append(picture.quantize(128, dither=Image.Dither.NONE))
    pause = min(max(6000 // len(pictures), 100), 700)
    with disk.replacing(path) as file:
        durations = [pause] * (len(pictures) - 1) + [2000]
        pictures[0].save(file, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0)


def _retraced(run: Run, unit: str, moments: list[int]) -> Iterator[Run]:
    twin = run.twin()
    twin.rewindable, twin.process.tape = True, blank_tape(TAPE)  # the tape holds the agent's trail
    try:
        for index in moments:
            run.task.check()
            while not twin.advance(twin.goal(unit, index), 0.1):
                run.task.check()
            yield twin
    finally:
        twin.process.close()
