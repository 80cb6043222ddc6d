"""Verdicts on printed cells and claims."""
