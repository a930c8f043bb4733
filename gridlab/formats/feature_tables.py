"""Features as an input: an array, a sparse matrix, or a table's text or path."""

import hashlib
from typing import Any

import numpy as np

from gridlab.errors import Error
from gridlab.formats.state_tables import StateTable
from gridlab.mdp.features import Features
from gridlab.mdp.model import MDP


class FeatureTable(StateTable):
    def __init__(self, source: Any, setting: str, name: str = "") -> None:
        self._sparse = source.tocsr(copy=True) if hasattr(source, "tocsr") else None
        super().__init__(source if self._sparse is None else source.shape, setting, name or "")
        if (rows := self._sparse) is not None:
            parts = (part.tobytes() for part in (rows.indptr, rows.indices, rows.data))
            self._digest = hashlib.sha256(b"".join([self._digest, *parts])).digest()

    def features(self, mdp: MDP) -> Features:
        try:
            return Features.of(self._matrix(mdp), mdp.live)
        except Error as problem:
            raise self._misfit(str(problem)) from None

    def _matrix(self, mdp: MDP) -> Any:
        table = self._held if self._sparse is None else self._sparse
        if not hasattr(table, "shape"):
            raise Error("it must be an array, or a table with a column for each feature.")
        if table.shape[:-1] == (mdp.states,):
            return table
        if table.shape[:-1] == mdp.shape:  # each layer has the same features
            return np.tile(table.reshape(mdp.space.layer_size, table.shape[-1]), (mdp.space.layers, 1))
        sides = ", ".join(map(str, mdp.shape))
        raise Error(
            f"its shape is {table.shape}. It should be ({sides}, n), with n features for each {mdp.space.noun}."
        )
