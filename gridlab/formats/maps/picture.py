"""A PNG picture as a table of colours' names, a pixel a cell."""

import io

import numpy as np

from gridlab.errors import Error
from gridlab.formats.maps.table import Table, compact
from gridlab.problems.grid.layout import check_size

_COLOURS = ("dark", "blue", "green", "cyan", "red", "magenta", "yellow", "light", "grey")


def picture_table(data: bytes) -> Table:
    red, green, blue = _channels(data)
    low, high = np.minimum(np.minimum(red, green), blue), np.maximum(np.maximum(red, green), blue)
    middle = low // 2 + high // 2
    hue = np.uint8(4) * (red > middle) + np.uint8(2) * (green > middle) + (blue > middle)
    shades = np.repeat([_COLOURS.index(name) for name in ("dark", "grey", "light")], [96, 64, 96]).astype(np.uint8)
    codes, symbols = compact(np.where(high - low > 80, hue, shades[middle]), _COLOURS)
    if (side := _block_side(codes)) > 1:
        raise Error(f"This picture is enlarged: its cells are about {side} pixels wide. Scale it to a pixel a cell.")
    return Table(codes, symbols, "picture", ("Each pixel is a cell.",))


def _block_side(codes: np.ndarray) -> int:
    """The pixels to a cell, from the bands of equal rows and of equal columns. Margins make the bands uneven."""
    edges = (np.flatnonzero(np.r_[True, (table[1:] != table[:-1]).any(1), True]) for table in (codes, codes.T))
    bands = np.concatenate([np.diff(places) for places in edges])
    if len(bands) == 2:  # all of one colour
        return 1
    return int(bands.min() if bands.min() >= 4 else np.gcd.reduce(bands))


def _channels(data: bytes) -> list[np.ndarray]:
    """Red, green and blue, as the picture looks on white paper."""
    from PIL import Image, PngImagePlugin

    try:
        # Not Image.open, whose own limit on size would speak before ours.
        with PngImagePlugin.PngImageFile(io.BytesIO(data)) as picture:
            check_size(picture.height, picture.width)
            if picture.mode.startswith("I"):  # converting 16 bits would clip them
                return [(np.asarray(picture) >> 8).astype(np.uint8)] * 3
            flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    except (Error, MemoryError):
        raise
    except Exception:  # Pillow reports damage in many types
        raise Error("This is not a PNG picture, or it is damaged.") from None
    return [np.asarray(channel) for channel in flat.split()[:3]]
