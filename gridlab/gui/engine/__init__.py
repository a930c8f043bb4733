"""Runs on a worker thread, and the frames that they send to the window."""
