"""python -m benchmarks [SECTION ...]. Run it on an otherwise idle machine."""

import argparse
import os
import platform
from importlib import import_module
from pathlib import Path

SECTIONS = {
    "kernels": "kernels:against_peers",
    "fastest": "fastest:against_bm3dcpu",
    "limits": "kernels:against_hardware",
    "methods": "methods:by_size",
    "threads": "methods:on_two_threads",
    "interfaces": "methods:by_interface",
    "features": "features:by_interface",
    "large": "methods:large_inputs",
    "quality": "quality:against_the_package",
    "sets": "quality:on_the_standard_sets",
    "drawn": "drawn:against_bm3d",
    "cameras": "blind:cameras",
    "white": "blind:white_noise",
    "clean": "blind:clean_input",
    "measuring": "blind:cost",
    "planning": "planning:overhead",
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; default: all")
    chosen = parser.parse_args().sections or SECTIONS
    if unknown := set(chosen) - set(SECTIONS):
        parser.error(f"no section {', '.join(unknown)}")
    os.environ["OMP_NUM_THREADS"] = "1"
    cpu = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    if "avx2" in cpu:  # the SPAMS wheel would pick slow BLAS kernels, and flatter us
        os.environ["OPENBLAS_CORETYPE"] = "SkylakeX" if "avx512f" in cpu else "Haswell"
    for name in chosen:
        module, function = SECTIONS[name].split(":")
        print(f"\n## {name}\n")
        for number, row in enumerate(getattr(import_module(f"benchmarks.{module}"), function)()):
            cells = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row]
            print("|", " | ".join(cells), "|", flush=True)
            if number == 0:
                print("|---" * len(row) + "|")


main()
