"""Multiscale dictionary learning."""
