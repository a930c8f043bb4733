"""A run as an animated GIF."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from PIL import Image

from gridlab import disk
from gridlab.gui.drawing.moments import last_index, retraced, shared_scale
from gridlab.gui.drawing.pages import Style, drawing
from gridlab.gui.drawing.paper import sized_image, titled
from gridlab.runs.layers import MOST_TOGETHER, busy_layer, reachable_layers
from gridlab.runs.run import Run
from gridlab.runs.snapshot import Snapshot, of_run


def _in_layers(shot: Snapshot, asked: tuple[int, ...], level: int) -> Snapshot:
    """Move by move, one of many layers follows the agent."""
    if not asked and level == 0 and len(reachable_layers(shot.mdp)) > MOST_TOGETHER:
        asked = (busy_layer(shot, None) or 0,)
    return replace(shot, layers=asked)


def write_gif(runs: Mapping[str, Run], path: disk.FilePath, view: str, level: int, frames: int, style: Style) -> None:
    """Runs stand side by side under their names. `level` is a place in their units."""
    units = [run.unit_at(level) for run in runs.values()]
    moments = np.unique(np.linspace(0, last_index(runs.values(), level), frames).round().astype(int)).tolist()
    # One colour scale must span every frame, so the runs are gone over twice.
    every = (of_run(twin, view == "action-values") for one in retraced(runs.values(), level, moments) for twin in one)
    scale = replace(shared_scale(every, view), decimals=style.digits)
    pictures: list[Image.Image] = []
    for index, twins in zip(moments, retraced(runs.values(), level, moments), strict=True):
        shots = {f"{name}, {unit} {index:,}": of_run(twin) for name, unit, twin in zip(runs, units, twins, strict=True)}
        shots = {caption: _in_layers(shot, style.layers, level) for caption, shot in shots.items()}
        drawn = titled(*drawing(shots, view, scale, side=640, steady=True), style.title)
        image = sized_image(*drawn, style.size, density=1)
        picture = Image.frombytes("RGB", (image.width(), image.height()), bytes(image.constBits()), "raw", "BGRX")
        if pictures and picture.size != pictures[0].size:  # an edit has changed a diagram's outline
            picture = picture.resize(pictures[0].size)
        pictures.append(picture.quantize(128, dither=Image.Dither.NONE))
    pause = min(max(6000 // len(pictures), 100), 700)
    with disk.replacing(path) as file:
        durations = [pause] * (len(pictures) - 1) + [2000]
        pictures[0].save(file, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0)
