"""A shop's support agent, with the REST API and the MCP server that it uses."""
