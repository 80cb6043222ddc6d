"""A small network that tells noise from texture, and the synthetic pictures that it learns from."""
