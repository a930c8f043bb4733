"""The painted grid and its rules. A world knows no algorithm."""
