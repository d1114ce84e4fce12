"""Writes a service from an OpenAPI file, for `claw new --openapi`."""
