"""Terms, the index and ranking."""
