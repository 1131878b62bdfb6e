"""DSH itself: installing the bridge, starting the host and calling its model."""
