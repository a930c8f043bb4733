"""The open world, and the brushes and tools that change it."""
