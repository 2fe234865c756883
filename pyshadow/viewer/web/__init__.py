"""The files that run in the browser."""
