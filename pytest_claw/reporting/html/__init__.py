"""The HTML report. `page/` holds what the browser runs."""
