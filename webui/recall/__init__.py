"""What the model is given, and the record of it."""
