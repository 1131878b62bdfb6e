"""What is learned from the turns of a session."""
