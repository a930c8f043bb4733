"""What every problem is and compiles to: an MDP in flat arrays, and a space that says what its states are called."""
