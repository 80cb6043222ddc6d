"""Noise: drawing it, and estimating it."""
