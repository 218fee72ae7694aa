"""Code mode: Python that awaits tools, run in the Monty interpreter."""
