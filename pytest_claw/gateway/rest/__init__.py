"""Services over HTTP: their routes, the request behind a call, and OpenAPI documents."""
