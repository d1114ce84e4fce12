"""A team's own MCP server or app as a service, with an instance for each trial."""
