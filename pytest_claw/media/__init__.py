"""Pictures, PDFs, videos and web pages, decoded by programs inside a sandbox."""
