"""Files that hold an MDP which is no grid."""

import re

from gridlab.errors import prefixed
from gridlab.formats.columns import Header
from gridlab.formats.contents import Content
from gridlab.formats.mdps.listings import read_json, read_listing
from gridlab.formats.mdps.transition_table import header_of, read_table
from gridlab.kinds import HEAD
from gridlab.problems.table import Table


def has_header(text: str) -> Header | None:
    return header_of(text[:HEAD].splitlines())


_FORMATS = (
    (re.compile(r"(?im)^[ \t]*numStates\b").search, read_listing),
    (re.compile(r'(\s*+(```|//).*+)*+\s*+\{\s*"[^"\n]*"\s*:').match, read_json),
    (has_header, read_table),
)


def read_mdp(content: Content) -> Table | None:
    """A transition table, a listing or JSON. None if the file is something else, such as a map."""
    with prefixed(f"{content.path.name}:"):
        for fits, read in _FORMATS:
            if fits(content.text[:HEAD]) and (table := read(content.text, content.path.stem)):
                return table.replace(notes=(*content.notes, *table.notes))
    return None
