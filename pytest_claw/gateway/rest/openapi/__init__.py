"""Reads OpenAPI 3 documents, for `claw new --openapi` and for the routes of an app."""
