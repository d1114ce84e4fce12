"""Having a model write candidate tasks, and screening them in a sandbox."""
