"""Adding the server to an MCP client's own configuration."""
