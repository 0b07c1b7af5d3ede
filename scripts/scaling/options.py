"""The command line."""

import argparse
from pathlib import Path
from typing import NoReturn

from .errors import Misuse
from .sweep import MODES, PROGRAMS, TRANSPORTS

EXAMPLES = """examples:
  scripts/strong-scaling
  scripts/strong-scaling --program life --size 2048 --steps 200 --ranks 1,2,4,8
  scripts/strong-scaling --program bench --scaling weak -- halo --rounds 5
  scripts/strong-scaling config/scaling/cluster.toml --slurm -o big --sbatch=--account=NAME
  scripts/strong-scaling --collect big

Words after -- go to the program. Run a command again to resume it. See docs/scaling.md."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Misuse(f"{message}; see --help")


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def numbers(text: str) -> list[int]:
    try:
        return [int(name) for name in names(text)]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list such as 1,2,4") from None


def parse(words: list[str]) -> argparse.Namespace:
    """An option that is not given is None."""
    parser = Parser(
        prog="scripts/strong-scaling",
        description="Times a mini-app or the benchmark over rank counts, transports and modes, and plots it.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("sweep", nargs="?", type=Path, help="a TOML file; without it or --program, config/scaling/quick.toml")
    add("-o", "--output", type=Path, metavar="DIR", help="the results' folder (default build/scaling/NAME)")
    add("--fresh", action="store_true", default=None, help="discard the runs that the folder holds")
    add("--slurm", action="store_true", default=None, help="write batch files, and run nothing")
    add("--collect", type=Path, metavar="DIR", help="write the tables and plots of the runs in a folder")
    add("--bin", type=Path, metavar="DIR", help="take the program from here, and build nothing")

    key = parser.add_argument_group("keys of the sweep, which override its file").add_argument
    key("--program", metavar="NAME", help=", ".join(PROGRAMS))
    key("--size", type=int, metavar="N", help="the cells along each axis; in weak scaling, on one rank")
    key("--axes", type=int, metavar="N", help="2 or 3, for heat")
    key("--steps", type=int, metavar="N", help="the steps of each run")
    key("--scaling", metavar="NAME", help="strong (default) or weak")
    key("--ranks", type=numbers, metavar="N,...", help="the rank counts (default 1,2,4)")
    key("--transports", type=names, metavar="NAME,...", help=f"of {', '.join(TRANSPORTS)} (default auto)")
    key("--modes", type=names, metavar="NAME,...", help=f"of {', '.join(MODES)} (default all)")
    key("--repeats", type=int, metavar="N", help="the runs for each point (default 3)")
    key("--launcher", metavar="COMMAND", help="such as 'srun -n {ranks}' (default 'mpirun -np {ranks}')")
    key("--timeout", type=int, metavar="SECONDS", help="the limit for one run (default 600)")
    key("--sbatch", action="append", metavar="OPTION", help="for batch files, as in --sbatch=--time=30")

    end = words.index("--") if "--" in words else len(words)
    options = parser.parse_args(words[:end])
    options.arguments = words[end + 1 :] or None
    if options.collect and sum(value is not None for value in vars(options).values()) > 1:
        parser.error("--collect takes the sweep from its folder, so give nothing else")
    return options
