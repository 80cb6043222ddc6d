"""Runs the job whose spec is on standard input, with the very msdl that planned it.

The package is loaded by its path, so a conda environment needs no copy of it, and sees none of
the planner's other packages.
"""

import importlib.machinery
import importlib.util
import sys

spec = importlib.machinery.PathFinder.find_spec("msdl", [sys.argv[1]])
sys.modules["msdl"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["msdl"])
importlib.import_module("msdl.jobs.runner").main()
