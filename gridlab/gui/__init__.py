"""The window, and all drawing. No other package imports Qt."""
