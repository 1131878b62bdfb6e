"""An invented history on a scratch home, for trying the panels without DSH or a key."""
