"""The Markdown files: entries, workspaces, locked writes, history and the write gate."""
