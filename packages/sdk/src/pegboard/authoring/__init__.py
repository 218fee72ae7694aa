"""How a plugin is declared, and how its manifest is derived from that."""
