"""Empirical mode decompositions of images."""
