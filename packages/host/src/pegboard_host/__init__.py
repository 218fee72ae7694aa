"""The Pegboard host: the command line and everything that it starts."""
