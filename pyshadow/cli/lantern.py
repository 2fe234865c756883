"""Run the lantern tutorial's shadow-map script, unchanged, on pyshadow.

Its four outputs go to --out. Nothing is written in the script's own tree.

example:
  pyshadow lantern lantern/sim/cg_shade_04_1_shadowmap.py --backend reference --out frames
"""

import argparse
from pathlib import Path

from .status import SUCCESS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", type=Path, metavar="SCRIPT", help="cg_shade_04_1_shadowmap.py")
    parser.add_argument("--backend", choices=("c", "reference"), default="c", help="the renderer (default c)")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="the folder for its outputs")
    parser.add_argument(
        "--config", type=Path, metavar="DIR", help="a folder with your scene_spec.json or cg_shade_04_shadow.json"
    )


def run(options: argparse.Namespace) -> int:
    from ..lantern import run_script

    try:
        run_script(options.script, options.out, backend=options.backend, config=options.config)
    except SyntaxError as error:
        raise ValueError(f"{options.script} is not a Python script: line {error.lineno}: {error.msg}") from error
    except (AttributeError, KeyError) as error:
        raise ValueError(f"{options.script} needs something that pyshadow does not supply: {error}") from error
    return SUCCESS
