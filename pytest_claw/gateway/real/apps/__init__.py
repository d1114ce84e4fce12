"""A team's own WSGI or ASGI app as a service."""
