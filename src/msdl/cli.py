"""The `msdl` command's arguments. It imports nothing heavy, so that `--help` answers at once."""

import argparse
import atexit
import gc
import pkgutil
import sys
from pathlib import Path
from typing import NoReturn

from msdl import __version__
from msdl.runtime.errors import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _setting(text: str) -> tuple[str, str | list[str]]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VALUE")
    parts = value.strip("[]() ").split(",")
    parsed = [part for part in parts if part] if len(parts) > 1 else value.strip()
    return name.strip().replace("-", "_"), parsed


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="msdl", description="Multiscale dictionary learning on your own images.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str, output: str = "") -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=f"msdl.commands.{module}:{name}")
        if output:
            added.add_argument("-o", "--output", type=Path, required=True, help=output)
            added.add_argument(
                "--force", "--overwrite", action="store_true", help="replace existing outputs"
            )
        return added

    denoise = command("denoise", "denoising", "denoise images", "a file, or a folder for several")
    denoise.add_argument(
        "inputs", nargs="+", type=Path, metavar="IN", help="image files or folders"
    )
    denoise.add_argument("-m", "--method", help="see 'msdl methods' (default: hybrid)")
    denoise.add_argument(
        "-s",
        "--sigma",
        type=float,
        help="of white Gaussian noise, in the file's units (default: measure the noise)",
    )
    denoise.add_argument(
        "--strength",
        type=float,
        default=1,
        help="0.5 keeps more grain, 2 smooths more (default: 1)",
    )
    denoise.add_argument("--dictionary", type=Path, help="a file from 'msdl learn'")
    denoise.add_argument(
        "--reference", type=Path, help="the clean image, or a folder: prints PSNR, SSIM"
    )

    decompose = command("decompose", "modes", "split an image into IMFs", "a folder")
    decompose.add_argument("image", type=Path, metavar="IN")
    decompose.add_argument("-m", "--method", default="remd", help="remd (default) or uoa")
    decompose.add_argument(
        "-s", "--sigma", type=float, default=0, help="noise, in the file's units"
    )

    learn = command("learn", "dictionaries", "learn a dictionary from clean images", "an .npz file")
    learn.add_argument("inputs", nargs="+", type=Path, metavar="IN", help="image files or folders")
    learn.add_argument("-m", "--method", default="ksvd", help="see 'msdl methods' (default: ksvd)")

    for tunable in (denoise, decompose, learn):
        tunable.add_argument(
            "--data-range", type=float, help="the value of white (default: inferred)"
        )
        tunable.add_argument(
            "--set",
            type=_setting,
            action="append",
            default=[],
            dest="settings",
            metavar="NAME=VALUE",
            help="a setting of the method; may be repeated",
        )

    atoms = command("atoms", "dictionaries", "draw a dictionary's atoms", "an image file")
    atoms.add_argument("dictionary", type=Path)
    methods = command("methods", "listing", "list the methods and their settings")
    methods.add_argument("names", nargs="*", metavar="METHOD")
    init = command("init", "studies", "write a study folder to run snakemake in")
    init.add_argument("folder", type=Path, metavar="DIR")
    collect = command(
        "collect", "collecting", "tabulate a sweep's finished cells, also while it runs"
    )
    collect.add_argument("config", type=Path, help="the sweep's config file")
    return parser


def main(argv: list[str] | None = None) -> int:
    """Exit with 0 if all went well, 1 if some input failed, and 2 on a malformed command."""
    # Importing makes many objects and no garbage, and the exit frees them all.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    arguments = vars(_parser().parse_args(argv))
    if "settings" in arguments:
        arguments["settings"] = dict(arguments["settings"])
    try:
        return int(pkgutil.resolve_name(arguments.pop("run"))(**arguments) or 0)
    except BrokenPipeError:
        return 141
    except (InputError, OSError) as error:
        print(f"msdl: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
