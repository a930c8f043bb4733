"""Drawing that the window and the exporter share."""
