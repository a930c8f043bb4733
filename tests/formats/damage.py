"""Seeded ways to damage a file of each kind: text, TOML, JSON, a workbook or a picture."""

import io
import json
import re
import tomllib
import zipfile

import openpyxl
from openpyxl.styles import PatternFill
from PIL import Image, ImageDraw

PIECES = [
    "",
    *"\n\r\t +-|_:;,=\"'[](){}%#*/\\PSG.019─│┼é→²٣\0\x0c\ufeff",
    "\n\n",
    "-----",
    "'''",
    "null",
    "1e999",
    "nan",
]
PIECES += ["inf", "1/0", "1,000", "9" * 30, "9" * 5000, "x" * 3000, "(" * 300, "[" * 3000, " " * 3000, "0, " * 1000]
PIECES += ["x" * 140_000]  # past the limit of a cell in CSV
VALUES = [0, 1, 2, -1, 0.5, 1.5, 10**6, 2**63 - 1, 1e308, -1e308, 1e-320, float("inf"), float("nan"), True, False]
VALUES += [
    "",
    " ",
    "\n",
    "a",
    "0",
    "end",
    "1/3",
    "1:3",
    "left",
    "cliff",
    "racing-car",
    "td0",
    "a.csv",
    "\0",
    "x" * 3000,
]
VALUES += [[], {}, [0, 0], [9, 9], [-1, 0], [[]], [{}], ["a", "a"], [[0, 1], [2]], {"a": 1}, {"": {}}]
WORD = re.compile(r"[\w.]+|\s+|.")


def mangled(text, chance):
    """With a few characters, words or lines lost, doubled, moved or replaced."""
    for _ in range(chance.choice([1, 1, 2, 4])):
        parts = chance.choice([list, WORD.findall, WORD.findall, lambda text: text.splitlines(True)])(text) or [""]
        place = chance.randrange(len(parts))
        new = chance.choice([chance.choice(PIECES), chance.choice(PIECES), chance.choice(parts), ""])
        parts[place : place + chance.choice([0, 1, 1, 1, 2, len(parts)])] = [new]
        text = "".join(parts)
    return text


def places_in(data):
    """Each dict or list with each of its keys, at any depth."""
    keys = list(data) if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    return [place for key in keys for place in [(data, key), *places_in(data[key])]]


def reshaped(data, chance):
    """Change a few values or keys in place. The syntax stays sound, so the damage reaches past the parser."""
    for _ in range(chance.choice([1, 1, 2, 3])):
        if not (places := places_in(data)):
            break
        (holder, key), (other, its) = chance.choice(places), chance.choice(places)
        way, old = chance.randrange(8), holder[key]
        if way == 0:
            del holder[key]
        elif way == 1 and isinstance(holder, dict):
            holder[chance.choice([str(its), key.upper(), mangled(key, chance)])] = holder.pop(key)
        elif way < 5 and isinstance(old, str):
            holder[key] = mangled(old, chance)
        else:
            holder[key] = json.loads(json.dumps(chance.choice([other[its], [old], *chance.choices(VALUES, k=4)])))
    return data


def as_toml(value, top=True):
    if isinstance(value, dict):
        pairs = [f"{as_toml(key)} = {as_toml(part, False)}" for key, part in value.items()]
        return "".join(f"{pair}\n" for pair in pairs) if top else f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(as_toml(part, False) for part in value)}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value).lower()


def of_text(text, chance):
    return mangled(text, chance).encode(chance.choice(["utf-8"] * 6 + ["utf-16", "cp1252"]), "replace")


def of_toml(text, chance):
    return of_text(text, chance) if chance.random() < 0.2 else as_toml(reshaped(tomllib.loads(text), chance)).encode()


def of_json(text, chance):
    return of_text(text, chance) if chance.random() < 0.3 else json.dumps(reshaped(json.loads(text), chance)).encode()


def of_bytes(data, chance):
    place = chance.randrange(len(data))
    return data[:place] + chance.randbytes(chance.randrange(3)) + data[place + chance.choice([1, 1, 2, len(data)]) :]


def workbook(rows, chance=None):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    if chance:
        cells = [None, 0, 1, -2.5, True, "S", "G", "#", " ", "A title", "=A1", "a\tb", "state", "#REF!"]
        for _ in range(chance.randrange(5)):
            cell = book.active.cell(chance.randint(1, 5), chance.randint(1, 5), chance.choice(cells))
            cell.fill = PatternFill(chance.choice(["solid", None]), fgColor=chance.choice(["000000", "FF0000"]))
        book.active.merge_cells(chance.choice(["A1:C1", "A2:B3", "D4:F6", "H8:H9"]))
    book.save(saved)
    return saved.getvalue()


def of_workbook(rows, chance):
    data, damaged = workbook(rows, chance), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(damaged, "w") as target:
        struck = chance.choice(["", "", "worksheets/", "worksheets/", "styles", "sharedStrings", "workbook"])
        for name in source.namelist():
            text = source.read(name).decode()
            target.writestr(zipfile.ZipInfo(name), mangled(text, chance) if struck and struck in name else text)
    return of_bytes(damaged.getvalue(), chance) if chance.random() < 0.1 else damaged.getvalue()


def of_picture(data, chance):
    picture, file = Image.open(io.BytesIO(data)).convert("RGB"), io.BytesIO()
    for _ in range(chance.randrange(4)):
        x, y, width, height = chance.choices(range(100), k=4)
        ImageDraw.Draw(picture).rectangle(
            [x, y, x + width, y + height], chance.choice(["black", "white", "red", "#ccc"])
        )
    size = chance.choice([picture.size, chance.choices(range(1, 200), k=2)])
    picture.resize(size).save(file, chance.choice(["PNG", "JPEG", "GIF", "BMP", "WEBP"]))
    return of_bytes(file.getvalue(), chance) if chance.random() < 0.2 else file.getvalue()
