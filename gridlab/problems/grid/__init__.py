"""The painted grid: its tiles, its rules of movement and pay, and the editor's geometry."""
