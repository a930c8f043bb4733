"""The values that linear features can reach."""

from typing import Any

import numpy as np


def least_squares(X: Any, mu: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The shortest w that minimises Σ μ(s)·(w·x(s) − values(s))²."""
    weighted = X.T.multiply(mu).tocsr()
    return np.linalg.lstsq((weighted @ X).toarray(), weighted @ np.where(mu > 0, values, 0))[0]
