"""Running an installed plugin in a confined worker process."""
