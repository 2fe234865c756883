"""Putting finished outputs in place: all of them or none, and never over an input."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .files import whole_file


def check_output(output: Path, inputs: Collection[Path]) -> None:
    """Refuses an output that is one of the inputs under any name, links included."""
    if output.exists() and any(source.exists() and output.samefile(source) for source in inputs):
        raise ValueError(f"will not write {output}: it is one of the inputs")


@contextmanager
def new_files(outputs: Collection[Path], inputs: Collection[Path]) -> Iterator[list[Path]]:
    """Yields a path to write to for each output. No output changes unless the block succeeds."""
    for output in outputs:
        check_output(output, inputs)
    with ExitStack() as stack:
        yield [stack.enter_context(whole_file(output)) for output in outputs]


def publish_folder(drafts: Path, folder: Path, inputs: Collection[Path]) -> list[Path]:
    """Publishes the files of one folder in another, which is made if need be, and returns their new paths."""
    outputs = [folder / draft.name for draft in sorted(drafts.iterdir()) if draft.is_file()]
    folder.mkdir(parents=True, exist_ok=True)
    with new_files(outputs, inputs) as targets:
        for output, target in zip(outputs, targets, strict=True):
            shutil.copyfile(drafts / output.name, target)
    return outputs


@contextmanager
def draft_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="pyshadow-") as folder:
        yield Path(folder)
