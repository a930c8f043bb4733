"""A picture as a table of colours' names: a pixel a cell, or the cells of a maze that is drawn at any scale."""

import io
import re
import warnings
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error, quote
from gridlab.formats.maps.edges import with_edges, with_gaps
from gridlab.formats.maps.lattice import Box, Lattice, Walls, busiest, gaps_of, is_maze
from gridlab.formats.maps.ruling import ruling
from gridlab.formats.maps.table import Table, compact
from gridlab.problems.grid.layout import MAX_CELLS, check_size

MOST_PIXELS = 25_000_000
_NAMES = ("dark", "blue", "green", "cyan", "red", "magenta", "yellow", "light", "grey", "mark", "floor", "wall")
_DARK, _LIGHT, _GREY, _MARK, _FLOOR, _WALL = map(_NAMES.index, ("dark", "light", "grey", "mark", "floor", "wall"))
_USUAL = {"dark": "wall", "light": "floor"}
_SMALL = 64
"""Up to this many pixels a side, a picture that is not plainly enlarged has a pixel a cell."""
_GRID = re.compile(r"(?:(\d{1,7}) ?[x×,] ?(\d{1,7}))? ?(thin|thick|pixels)? ?(?:in ((?:\d{1,7}, ?){3}\d{1,7}))?")


class Grid(NamedTuple):
    """What a person says of a picture's grid. The rest is found."""

    shape: tuple[int, ...] = ()
    walls: str = ""
    area: tuple[int, ...] = ()
    """Left, top, right and bottom, in pixels."""

    @classmethod
    def of(cls, given: Any) -> "Grid":
        if given is None or isinstance(given, Grid):
            return given or cls()
        text = "x".join(map(str, given)) if isinstance(given, tuple | list) else " ".join(str(given).lower().split())
        if not (found := _GRID.fullmatch(text)):
            examples = '"21x21", "10x15 thin", "21x21 thick", "pixels" or "in 40,60,500,520"'
            raise Error(f"A grid reads like {examples}, not {quote(given)}.")
        area = tuple(map(int, found[4].split(","))) if found[4] else ()
        return cls((int(found[1]), int(found[2])) if found[1] else (), found[3] or "", area)


class Picture:
    def __init__(self, data: bytes) -> None:
        self.pixels = _pixels(data)
        self._last: tuple[tuple[int, ...], _Drawing] = (), _Drawing(self.pixels)

    def table(self, given: Any = None) -> Table:
        grid, (height, width, _) = Grid.of(given), self.pixels.shape
        left, top, right, bottom = grid.area or (0, 0, width, height)
        if not (left < right <= width and top < bottom <= height):
            raise Error(f"The area is left, top, right and bottom, within {width} by {height} pixels.")
        if self._last[0] != grid.area:
            self._last = grid.area, _Drawing(self.pixels[top:bottom, left:right])
        table, lattice = self._last[1].read(grid)
        return replace(
            table, lattice=lattice and lattice._replace(rows=lattice.rows + top, columns=lattice.columns + left)
        )


class _Drawing:
    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels, self.size = pixels, pixels.shape[:2]
        self.whole = slice(0, self.size[0]), slice(0, self.size[1])

    def read(self, grid: Grid) -> tuple[Table, Lattice | None]:
        if grid.shape and grid.walls != "pixels" and (grid.shape != self.size or grid.walls == "thin"):
            check_size(*grid.shape)
            if grid.shape[0] > self.size[0] or grid.shape[1] > self.size[1]:
                raise Error(f"The picture has too few pixels for {grid.shape[0]}×{grid.shape[1]} cells.")
            return self._read(*self._given(grid))
        names = _named(self.pixels)
        if grid.walls != "pixels" and not grid.shape:
            side = _block_side(names)
            drawn = side > 1 or (max(self.size) > _SMALL and self._soft) or names.size > MAX_CELLS or bool(grid.walls)
            if (drawn or max(self.size) > _SMALL) and (found := self._find(grid.walls, side, drawn)):
                return self._read(*found)
            if drawn:
                return Table(np.zeros((1, 1), np.int32), ("floor",), "picture", (), legend={"floor": "floor"}), None
        check_size(*self.size)
        table = Table(*compact(names, _NAMES), "picture", ("Each pixel is a cell.",))
        return table.meaning(_USUAL), Lattice.even(self.whole, self.size)

    @cached_property
    def _soft(self) -> bool:
        """Whether there are the many shades that smoothing and JPEG leave."""
        return int(np.count_nonzero(np.bincount(self.pixels[..., 1].ravel()))) > 16

    @property
    def _slack(self) -> float:
        return 0.2 if self._soft else 0.01

    @cached_property
    def _ruling(self) -> Lattice | None:
        return ruling(self.pixels[..., 1], self._slack)

    @cached_property
    def _inks(self) -> tuple[list[Walls], np.ndarray]:
        """The two main colours, each taken for the walls, the darker first; and where other colours are."""
        core = busiest(self.pixels[..., 1])
        paper, ink = _main_colours(self.pixels[core])
        span = max(float(np.linalg.norm(ink - paper)), 1)
        level, off = np.empty(self.size, np.float32), np.empty(self.size, np.float32)
        for top in range(0, self.size[0], 256):  # in bands, to spare memory
            away, band = self.pixels[top : top + 256] - paper, slice(top, top + 256)
            level[band] = away @ (ink - paper) / span**2
            off[band] = np.einsum("ijk,ijk->ij", away, away) - (level[band] * span) ** 2
        # A thin line that falls between two pixels is only half as strong in each.
        frames = (level > 0.4) & (np.ptp(self.pixels, axis=-1) < 30) if np.ptp(ink) > 60 else False  # black round blue
        masks = [(level > 0.4) & (off < 70**2) | frames, (level <= 0.4) & (off < 70**2)]
        return [Walls(mask) for mask in masks[:: 1 if ink.sum() < paper.sum() else -1]], off > 40**2

    def _find(self, kind: str, side: int, drawn: bool) -> tuple[Walls, Lattice] | None:
        inks, slack = self._inks[0], self._slack
        if kind != "thin" and self._ruling:
            return inks[0], self._ruling
        exact = Lattice.even(self.whole, (self.size[0] // side, self.size[1] // side)) if side > 1 else None
        if exact and (self.size[0] % side or self.size[1] % side or not self._even(exact)):
            exact = None
        for thin in {"thin": [True], "thick": [False]}.get(kind, [True, False]):
            fits = [(walls, it) for walls in inks if walls.frame and (it := walls.find(walls.frame, thin, slack))]
            if fits and thin:
                return fits[0]
            if fits:
                fits.sort(key=lambda fit: (fit[0].frame == self.whole and fit[0] is inks[1], -np.prod(fit[1].shape)))
                walls, lattice = max(fits, key=lambda fit: _likeness(fit[1].means(fit[0].mask) > 0.5))
                return (inks[0], exact) if exact and not self._alone(walls.frame or self.whole) else (walls, lattice)
        whole = None if kind == "thin" or not drawn else exact or inks[0].find(self.whole, False, slack)
        return whole and (inks[0], whole)

    def _even(self, lattice: Lattice) -> bool:
        """Whether each cell is of one colour."""
        names, side = _named(self.pixels), int(lattice.pitch[0])
        return bool((names[::side, ::side].repeat(side, 0).repeat(side, 1) == names).all())

    def _alone(self, box: Box) -> bool:
        """Whether there is only a margin around it."""
        outside = np.ones(self.size, bool)
        outside[box] = False
        return len(np.unique(_named(self.pixels)[outside])) <= 1

    def _given(self, grid: Grid) -> tuple[Walls, Lattice]:
        thin = {"thin": True, "thick": False}.get(grid.walls)
        if ruled := self._ruling:
            top, bottom, left, right = (round(lines[end]) for lines in (ruled.rows, ruled.columns) for end in (0, -1))
            return self._inks[0][0], Lattice.even((slice(top, bottom), slice(left, right)), grid.shape, bool(thin))
        framed = [walls for walls in self._inks[0] if walls.frame] or self._inks[0][:1]
        if (found := self._find("", 1, True)) and found[0].frame not in (None, self.whole):  # or else it has margins
            framed = [found[0]]
        walls = framed[0]
        return walls, walls.given(walls.frame or self.whole, (grid.shape[0], grid.shape[1]), thin)

    def _read(self, walls: Walls, lattice: Lattice) -> tuple[Table, Lattice]:
        coloured, share = self._inks[1] & ~walls.mask, lattice.means(walls.mask)
        tinted, mixed = lattice.means(coloured), (share > 0.05) & (share < 0.9)
        shade = self.pixels[..., 1].astype(np.uint16)
        mixed &= lattice.means(shade**2) - lattice.means(shade) ** 2 > 8**2  # and not by noise in an even fill
        tints = lattice.means(self.pixels * coloured[..., None]) / np.maximum(tinted, 1e-6)[..., None]
        colours = lattice.means(self.pixels).round().astype(np.uint8)
        names = np.where(share > 0.5, _WALL, _FLOOR) if lattice.wall else _named(colours)
        names = np.where(tinted > 0.04, _named(tints.round().astype(np.uint8), 0), np.where(mixed, _MARK, names))
        if min(lattice.pitch) - lattice.wall >= 10:  # in smaller cells, the walls' soft edges shade the floor
            names = _with_pale(names, colours)
        note = f"A cell is about {sum(lattice.pitch) / 2:.0f} pixels wide."
        table = Table(*compact(names, _NAMES), "picture", (note,))
        if lattice.wall:
            flat, upright = (drawn > 0.6 for drawn in lattice.edges(walls.mask))
            return with_edges(table.meaning({"floor": "floor", "wall": "wall"}), flat, upright), lattice
        spanned = np.allclose(np.multiply(lattice.pitch, lattice.shape), self.size, atol=1)
        if self._soft and spanned and not gaps_of(names == _LIGHT).any():
            hint = "The outer cells are blank. If they are a margin, give the maze's area or its rows and columns."
            return table.meaning({"dark": "wall"}, {"light": hint}), lattice
        return self._blocks(table, names, share > 0.5, walls is self._inks[0][0] or walls.frame == self.whole), lattice

    def _blocks(self, table: Table, names: np.ndarray, solid: np.ndarray, dark: bool) -> Table:
        """Dark is wall, unless the picture shows otherwise."""
        darker = not self._ruling and np.array_equal(solid, names != _LIGHT) and min(solid.shape) >= 7
        if is_maze(solid) or (darker and is_maze(solid, gaps=0)):  # in any colours
            plain = ~solid & (names != _MARK)
            if (clear := plain & np.isin(names, (_DARK, _LIGHT))).any():
                plain = clear
            wall, floor = (_NAMES[np.bincount(names[it]).argmax()] for it in (solid, plain if plain.any() else ~solid))
            return with_gaps(table.meaning({floor: "floor", wall: "wall"}), gaps_of(solid))
        if not dark:
            return table.meaning({}, dict.fromkeys(_USUAL, "The border is light, so the walls may be."))
        return with_gaps(table.meaning(_USUAL), gaps_of(names == _DARK))


def _likeness(solid: np.ndarray) -> int:
    """Where either colour could be the walls: a whole maze counts for one, and a border like a margin against it."""
    gaps = gaps_of(solid)
    through = (gaps[0].any() and gaps[-1].any()) or (gaps[:, 0].any() and gaps[:, -1].any())
    margin = not gaps.any() and not gaps_of(solid[1:-1, 1:-1]).any()
    return bool(is_maze(solid) and through and min(solid.shape) >= 7) - margin


def _named(pixels: np.ndarray, vivid: int = 80) -> np.ndarray:
    red, green, blue = np.moveaxis(pixels, -1, 0)
    low, high = np.minimum(np.minimum(red, green), blue), np.maximum(np.maximum(red, green), blue)
    middle = low // 2 + high // 2
    hue = np.uint8(4) * (red > middle) + np.uint8(2) * (green > middle) + (blue > middle)
    shades = np.repeat([_NAMES.index(name) for name in ("dark", "grey", "light")], [96, 64, 96]).astype(np.uint8)
    return np.where(high - low > vivid, hue, shades[middle])


def _with_pale(names: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """A pale fill would pass for floor, so it gets the name of its hue."""
    if not (blank := np.isin(names, (_LIGHT, _FLOOR))).any():
        return names
    paper = np.percentile(colours[blank], 50 if _FLOOR in names else 95, axis=0)
    hues = np.where(np.ptp(colours, axis=-1) > 20, _named(colours, 0), _GREY)
    return np.where(blank & (np.abs(colours - paper).max(-1) > 28), hues, names)


def _main_colours(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The commonest colour, and the purest shade of what is drawn on it. Black, white and grey go before colours."""
    sample = pixels.reshape(-1, 3)[:: 1 if pixels.size < 10**6 else 7]
    bins = (sample >> 5) @ np.array([64, 8, 1])
    paper = np.median(sample[bins == np.bincount(bins).argmax()], 0).astype(np.float32)
    far = np.abs(sample - paper).max(1)
    if not (far > 60).any():
        return paper, 255 - paper
    sample, far = sample[far > 60], far[far > 60]
    hues = np.where(np.ptp(sample, axis=1) > 60, _named(sample, 0), _DARK)
    own = hues == (np.bincount(hues, minlength=8)[:8] * np.r_[5, np.ones(7)]).argmax()
    return paper, np.median(sample[own & (far >= np.percentile(far[own], 75))], 0).astype(np.float32)


def _block_side(names: np.ndarray) -> int:
    """The pixels to a cell, from the bands of equal rows and of equal columns. Margins make the bands uneven."""
    edges = (np.flatnonzero(np.r_[True, (table[1:] != table[:-1]).any(1), True]) for table in (names, names.T))
    bands = np.concatenate([np.diff(places) for places in edges])
    if len(bands) == 2:  # all of one colour
        return 1
    return int(bands.min() if bands.min() >= 4 else np.gcd.reduce(bands))


def _pixels(data: bytes) -> np.ndarray:
    """Red, green and blue, as the picture looks on white paper; or on black, if all of it is white."""
    from PIL import Image, ImageOps

    too_large = Error(f"The picture is past the limit of {MOST_PIXELS:,} pixels. Scale it down.")
    try:
        formats = ["PNG", "JPEG", "GIF", "BMP", "WEBP"]
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=formats) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise too_large
            if picture.mode.startswith("I"):  # converting 16 bits would clip them
                return np.dstack([(np.asarray(picture) >> 8).astype(np.uint8)] * 3)
            drawn = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (Error, MemoryError):
        raise
    except Exception:  # Pillow reports damage in many types
        raise Error("This is not a PNG, JPEG, GIF, BMP or WebP picture, or it is damaged.") from None
    seen = np.asarray(drawn.getchannel("A")) > 127
    white = (
        max(drawn.size) > _SMALL and 0 < seen.mean() < 1 and (np.asarray(drawn.convert("L"))[seen] > 200).mean() > 0.8
    )
    return np.asarray(Image.alpha_composite(Image.new("RGBA", drawn.size, "black" if white else "white"), drawn))[
        ..., :3
    ]
