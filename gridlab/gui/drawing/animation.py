"""A run as an animated GIF."""

import numpy as np
from PIL import Image

from gridlab import disk
from gridlab.algorithms.tape import blank_tape
from gridlab.gui.drawing.pages import grid_drawing, to_image
from gridlab.gui.drawing.scale import Scale
from gridlab.runs.run import TAPE, Run
from gridlab.runs.snapshot import of_run


def write_gif(run: Run, path: disk.FilePath, view: str, unit: str, frames: int) -> None:
    twin, last = run.twin(), run.position(unit)
    twin.rewindable, twin.process.tape = True, blank_tape(TAPE)  # the tape holds the agent's trail
    scale = Scale.of([of_run(twin, actions=False), of_run(run, actions=False)], view)
    pictures = []
    try:
        for index in np.unique(np.linspace(0, last, frames).round().astype(int)).tolist():
            while not twin.advance(twin.goal(unit, index), 0.1):
                run.task.check()
            run.task.check()
            caption = f"{run.algorithm.title}, {unit} {index:,}"
            image = to_image(*grid_drawing({caption: of_run(twin)}, view, scale, side=640), density=1)
            size = image.width(), image.height()
            picture = Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX")
            pictures.append(picture.quantize(255, dither=Image.Dither.NONE))
    finally:
        twin.process.close()
    pause = min(max(6000 // len(pictures), 100), 700)
    with disk.replacing(path) as file:
        durations = [pause] * (len(pictures) - 1) + [2000]
        pictures[0].save(file, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0)
