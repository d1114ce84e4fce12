"""The two ways to reach a model: plain HTTP, and litellm."""
