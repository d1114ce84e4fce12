"""A task's definition: schema and loading."""
