"""Files in and out: world files, maps from other tools, and tables."""
