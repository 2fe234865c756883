"""The benchmark still runs. Its times are not judged."""

import os
import re
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "benchmarks" / "run.py"


def benchmark(*words, **environment):
    command = [sys.executable, SCRIPT, *words]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


def test_every_group_prints_a_table_of_figures():
    groups = re.findall(r"(?m)^  (\w+) ", benchmark("--help").stdout.partition("groups:")[2])
    result = benchmark("--quick")
    assert result.returncode == 0, result.stderr
    sections = result.stdout.split("\n### ")[1:]
    assert [section.split()[0] for section in sections] == groups != []
    assert all(re.search(r"\| +[\d.,]+( ms|%) \|", section) for section in sections)


def test_without_gl_it_says_so_and_times_pyshadow_alone(tmp_path):
    result = benchmark("--quick", "frames", __EGL_VENDOR_LIBRARY_FILENAMES=str(tmp_path / "missing.json"))
    assert result.returncode == 0, result.stderr
    assert "Peer: none" in result.stdout
    assert result.stdout.count("###") == 1
    assert "| llvmpipe" not in result.stdout


def test_an_unknown_group_is_named():
    result = benchmark("frame")
    assert result.returncode == 2
    assert "'frame'" in result.stderr
