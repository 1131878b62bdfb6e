"""What a model writes for the pages, and the plain digests that stand in for it."""
