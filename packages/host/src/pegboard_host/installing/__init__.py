"""`pegboard install`: fetching a plugin without running it, asking, and recording."""
