"""One module a method, their settings, and the registry."""
