"""Patch grids, extraction, aggregation and block matching."""
