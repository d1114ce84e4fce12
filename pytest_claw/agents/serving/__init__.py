"""A trial's tools and model over HTTP and MCP, for agents that are not handed `env`."""
