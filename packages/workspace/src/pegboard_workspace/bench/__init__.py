"""Pegboard beside the official SDK's `MCPServer` and FastMCP, in one run. Linux only."""
