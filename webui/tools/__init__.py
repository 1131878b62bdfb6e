"""Each tool and slash command, defined once."""
