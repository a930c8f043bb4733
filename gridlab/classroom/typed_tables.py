"""Marking reads a typed table as the setting `init` does."""

from gridlab.formats.typed_tables import Typed, read_typed

__all__ = ["Typed", "read_typed"]
