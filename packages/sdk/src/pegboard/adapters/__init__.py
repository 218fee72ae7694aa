"""A board's tools for model vendors' SDKs and for agent frameworks, one module for each."""
