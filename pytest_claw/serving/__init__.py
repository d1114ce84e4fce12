"""One server for a trial: its tools over REST and MCP, and its model through a proxy."""
