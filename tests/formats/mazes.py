"""Seeded mazes, and the ways in which people type and draw them."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from gridlab.problems.grid.thin_walls import DOWN, RIGHT


def maze(rows, columns, seed, gaps=True):
    """Blocks: a cell is at (2·row + 1, 2·column + 1), and True is wall."""
    random, blocks = np.random.default_rng(seed), np.ones((2 * rows + 1, 2 * columns + 1), bool)
    path, blocks[1, 1] = [(1, 1)], False
    while path:
        y, x = path[-1]
        ways = [(y + a, x + b) for a, b in ((2, 0), (-2, 0), (0, 2), (0, -2))]
        if ways := [(a, b) for a, b in ways if 0 < a < 2 * rows and 0 < b < 2 * columns and blocks[a, b]]:
            path.append(ahead := ways[random.integers(len(ways))])
            blocks[ahead] = blocks[(y + ahead[0]) // 2, (x + ahead[1]) // 2] = False
        else:
            path.pop()
    blocks[0, 1] = blocks[-1, -2] = not gaps
    return blocks


def has_walls(world, blocks):
    walls = world.thin_walls
    return (
        walls is not None
        and np.array_equal(walls[:-1] & DOWN > 0, blocks[2:-1:2, 1::2])
        and np.array_equal(walls[:, :-1] & RIGHT > 0, blocks[1::2, 2:-1:2])
    )


def solution(blocks):
    """The blocks from the upper gap to the lower."""
    paths = [[(0, 1)]]
    for path in paths:
        y, x = path[-1]
        if y == len(blocks) - 1:
            return path
        ways = ((y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1))
        paths += [[*path, way] for way in ways if way[0] > 0 and not blocks[way] and way not in path[-2:]]


def drawn(blocks, cell=16, wall=2, margin=10, ink="black", paper="white", dots=(), solved=False, scale=1, **after):
    """`wall` and `cell` are the widths of walls and passages. `dots` are the colours of the first and the last cell."""
    ys, xs = (margin + np.r_[0, np.resize([wall, cell], count).cumsum()] for count in blocks.shape)
    picture = Image.new("RGBA", (xs[-1] + margin, ys[-1] + margin), paper)
    pen = ImageDraw.Draw(picture)
    for y, x in np.argwhere(blocks):
        pen.rectangle([xs[x], ys[y], xs[x + 1] - 1, ys[y + 1] - 1], ink)
    if solved:
        pen.line([((xs[x] + xs[x + 1]) // 2, (ys[y] + ys[y + 1]) // 2) for y, x in solution(blocks)], "red", 3)
    for colour, at in zip(dots, (1, -3), strict=False):
        box = [xs[at] + 2, ys[at] + 2, xs[at] + cell - 3, ys[at] + cell - 3]
        pen.text(box[:2], colour, ink, font_size=cell * 0.7) if len(colour) == 1 else pen.ellipse(box, colour)
    if after.get("window"):
        screen = Image.new("RGBA", (picture.width + 300, picture.height + 200), after["window"])
        ImageDraw.Draw(screen).rectangle([0, 0, screen.width, 30], "#202020")
        ImageDraw.Draw(screen).text((60, 50), "A maze to print and solve", "black", font_size=20)
        screen.paste(picture, (120, 110))
        picture = screen
    picture = picture.resize((round(picture.width * scale), round(picture.height * scale)), Image.Resampling.BICUBIC)
    picture, file = picture.filter(ImageFilter.GaussianBlur(after.get("blur", 0))), io.BytesIO()
    picture.convert("RGB").save(file, "JPEG", quality=after["jpeg"]) if "jpeg" in after else picture.save(file, "PNG")
    return file.getvalue()


def ruled(fills, line="#999999", width=1, scale=1, jpeg=None):
    """A table of cells, 30 pixels wide, in these colours."""
    picture, file = Image.new("RGB", (30 * fills.shape[1] + 61, 30 * fills.shape[0] + 55), "white"), io.BytesIO()
    for (y, x), fill in np.ndenumerate(fills):
        box = [30 * x + 30, 30 * y + 17, 30 * x + 59 + width, 30 * y + 46 + width]
        ImageDraw.Draw(picture).rectangle(box, str(fill), line, width)
    picture = picture.resize((round(picture.width * scale), round(picture.height * scale)), Image.Resampling.BICUBIC)
    picture.save(file, "JPEG", quality=jpeg) if jpeg else picture.save(file, "PNG")
    return file.getvalue()


def typed(blocks, post="+", flat="--", bar="|"):
    gap = " " * len(flat)
    signs = [[(post, post), (gap, flat)], [(" ", bar), (gap, gap)]]
    return "\n".join(
        "".join(signs[y % 2][x % 2][wall] for x, wall in enumerate(row)) for y, row in enumerate(blocks.tolist())
    )


def boxed(blocks, width=3, short=False):
    lines, around = [list(line) for line in typed(blocks, "+", "─" * width, "│").split("\n")], np.pad(blocks, 1)
    for y, x in np.ndindex(blocks[::2, ::2].shape):
        arms = around[2 * y + np.array([0, 1, 2, 1]), 2 * x + np.array([1, 2, 1, 0])] @ [1, 2, 4, 8]
        lines[2 * y][x * (width + 1)] = " ╵╶└╷│┌├╴┘─┴┐┤┬┼"[arms]
    return "\n".join(map("".join, lines[:: 1 + short]))


def underscored(blocks, width=1):
    rows = [
        "".join(" _"[below[x]] * width if x % 2 else " |"[row[x]] for x in range(len(row)))
        for row, below in zip([[False] * blocks.shape[1], *blocks[1::2].tolist()], blocks[::2].tolist(), strict=True)
    ]
    return "\n".join(rows)
