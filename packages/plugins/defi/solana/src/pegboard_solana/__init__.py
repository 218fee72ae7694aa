"""Solana, read through a node and Jupiter. Nothing here signs."""

from pegboard_solana import chain, markets
from pegboard_solana.definition import plugin

__all__ = ["chain", "markets", "plugin"]
