"""Pegboard: write, run and test tool plugins for AI agents."""

import lazy_loader

# Listing tools should not pay for pydantic, nor a plugin for the runtime.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
