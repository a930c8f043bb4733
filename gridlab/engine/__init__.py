"""What all algorithms share: the agent or the sweep, random numbers, exploration, and the tape that Explain reads."""
