"""Image files, colour, noise and quality metrics."""
