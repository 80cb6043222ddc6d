"""Dictionaries, their learning, and the file that stores them."""
