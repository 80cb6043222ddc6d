"""Noise: drawing it, measuring it, and reducing it to white noise."""
