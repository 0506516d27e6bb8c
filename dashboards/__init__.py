"""The web apps: `somlab explore` and `somlab learn`."""
