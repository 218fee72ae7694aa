"""Upkeep of this repository. The nox sessions call into here."""
