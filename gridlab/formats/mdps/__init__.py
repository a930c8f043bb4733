"""Files that hold an MDP which is no grid."""

import csv
import re

from gridlab import disk
from gridlab.errors import Error
from gridlab.formats.mdps.listings import read_json, read_listing
from gridlab.formats.mdps.transition_table import header_of, read_table, sheet_text
from gridlab.kinds import HEAD
from gridlab.problems.table import Table


def read_mdp(path: disk.FilePath) -> Table | None:
    """A transition table, a listing or JSON. None if the file is something else, such as a map."""
    file = disk.located(path)
    data, ending = disk.read_bytes(path), file.suffix.lower()
    try:
        head = sheet_text(data) if ending == ".xlsx" else data[:HEAD].decode("utf-8-sig", "replace")
        if re.search(r"(?im)^\s*numStates\b", head):
            return read_listing(disk.read_text(path), file.stem)
        if ending == ".json" and head.lstrip().startswith("{"):
            return read_json(disk.read_text(path), file.stem)
        if ending != ".png" and header_of(head[:HEAD].splitlines()):
            return read_table(head if ending == ".xlsx" else disk.read_text(path), file.stem)
    except (Error, csv.Error) as problem:
        raise Error(f"{file.name}: {problem}") from None
    return None
