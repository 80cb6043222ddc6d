"""From a config to keyed jobs. Imports no kernel, so that planning is quick."""
