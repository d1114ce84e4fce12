"""The system tools, which act inside the sandbox."""
