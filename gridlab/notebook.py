"""How a notebook shows a world, a result or a comparison."""

import sys

from gridlab.errors import Error


class Pictured:
    def _repr_png_(self) -> bytes | None:
        """A notebook asks the object itself, which goes to the public `picture` like any script."""
        try:
            return sys.modules["gridlab"].picture(self)
        except Error:  # there is no grid, or Qt cannot start: the notebook then shows the text
            return None
