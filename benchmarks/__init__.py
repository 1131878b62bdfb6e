"""Quality and speed, measured through the HTTP routes of a running server. See docs/performance.md."""
