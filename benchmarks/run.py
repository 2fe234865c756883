"""Times pyshadow, beside llvmpipe where GL can draw the same, and prints Markdown tables."""

import argparse
import platform
import sys
import tempfile
from pathlib import Path

import against_gl
import features
import interfaces
import llvmpipe
import numpy as np
import studies
from timing import markdown
from workbench import FULL, QUICK, Workbench

import pyshadow as ps

GROUPS = {
    group.__name__: group
    for group in (
        *(against_gl.frames, against_gl.defaults, against_gl.lights, against_gl.sizes, against_gl.first_frame),
        *(against_gl.sweep, studies.axes, studies.accuracy),
        *(features.techniques, features.options, features.materials, features.threads, features.scenes),
        *(interfaces.loading, interfaces.saving, interfaces.commands, interfaces.reference),
    )
}


def main() -> None:
    listing = "\n".join(f"  {name:12} {group.__doc__}" for name, group in GROUPS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"groups:\n{listing}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("groups", nargs="*", metavar="GROUP", help="by default, all of them")
    parser.add_argument("--quick", action="store_true", help="tiny inputs, run once: a check that everything works")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.groups if name not in GROUPS]:
        parser.error(f"no group is called {unknown[0]!r}; choose from {', '.join(GROUPS)}")

    try:
        gl = llvmpipe.open_context()
        peer = llvmpipe.describe(gl)
    except llvmpipe.UnavailableError as error:
        gl, peer = None, f"none, since {error}"
    scale, info = QUICK if arguments.quick else FULL, ps.info()
    print(f"- pyshadow {info['version']}, {info['isa']}, {info['threads']} threads, on {_processor()}")
    print(f"- Python {platform.python_version()}, NumPy {np.__version__}")
    print(f"- Peer: {peer}")
    print(
        f"- {scale.width} x {scale.height} pixels and maps of {scale.resolution} unless stated; triangles in brackets"
    )
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(scale, Path(folder), gl)
        for name in arguments.groups or GROUPS:
            print(f"\n### {name}\n\n{GROUPS[name].__doc__}\n", flush=True)
            print(markdown(list(GROUPS[name](bench))), flush=True)


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines() if sys.platform == "linux" else []
    return next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())


if __name__ == "__main__":
    main()
