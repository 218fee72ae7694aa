"""Figures on decentralised finance, from DefiLlama's free API."""

from pegboard_defillama import protocols, tokens
from pegboard_defillama.definition import plugin

__all__ = ["plugin", "protocols", "tokens"]
