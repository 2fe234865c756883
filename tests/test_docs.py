"""The manual's examples run, its links resolve, and the API page leaves nothing out."""

import inspect
import re
from pathlib import Path

import pytest

import pyshadow as ps

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")


def read(page):
    return page.read_text("utf-8")


def examples(page):
    """Each Python block, after enough blank lines for a traceback to give its line in the page."""
    text = read(page)
    blocks = (block for block in FENCED.finditer(text) if block[1] == "python")
    return ["\n" * text.count("\n", 0, block.start(2)) + block[2] for block in blocks]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)$", FENCED.sub("", read(page)))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in MANUAL if examples(page)], ids=name_of)
def test_the_examples_of_a_page_run_one_after_another(page, tmp_path, monkeypatch):
    if "import plot" in read(page):
        pyplot = pytest.importorskip("matplotlib.pyplot", reason="this page's examples need matplotlib")
        pyplot.switch_backend("agg")
    monkeypatch.chdir(tmp_path)
    variables = {}
    for source in examples(page):
        exec(compile(source, str(page), "exec"), variables)


@pytest.mark.parametrize("page", [*MANUAL, ROOT / "benchmarks/README.md"], ids=name_of)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", FENCED.sub("", read(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_api_page_has_every_public_name_argument_and_count():
    described = [ps.Mesh, ps.Texture, ps.Scene, ps.DirectionalLight, ps.SpotLight, ps.PointLight, ps.ShadowMap]
    described += [ps.LightBox, ps.Traced, ps.Volume, ps.Planar, ps.render, ps.depth_map]
    arguments = [name for call in described for name in inspect.signature(call).parameters]
    members = [name for name in dir(ps.Frame) if not name.startswith("_")]
    counts = ps.load_setup(size=(16, 16)).render().stats
    in_code_font = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", read(ROOT / "docs/api.md")))))
    assert {*ps.__all__, *arguments, *members, *counts, *ps.info()} - in_code_font == set()
