"""Any problem as a Gymnasium environment, and the check that an environment does what its table says."""
