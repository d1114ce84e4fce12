"""The model proxy: it holds the key, applies the limits and records the trace."""
