"""Problems that are not painted: the 8-puzzle, and Gymnasium's environments in both directions."""
