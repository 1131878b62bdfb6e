"""Other tools' memory."""
