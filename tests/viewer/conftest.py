"""Pages open in headless Chromium, offline, on software WebGL."""

import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image

import pyshadow as ps


class Tab:
    """A viewer as its visitor sees it. `frame` is Playwright's page, or the frame of a notebook's output."""

    def __init__(self, frame):
        self.frame = frame

    def settle(self):
        self.frame.wait_for_selector("body[data-state=ready], body[data-state=failed]")
        return self

    def picture(self, name="live"):
        self.settle()
        assert self.frame.is_hidden("#error"), self.frame.inner_text("#error")
        url = self.frame.eval_on_selector(f"#{name}", "canvas => canvas.toDataURL()")
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB"))

    def agreement(self, row=0):
        cells = self.frame.locator("#agreement tr").nth(row).locator("td").all_inner_texts()
        figures = [float(cell.split()[0].replace(",", "").replace("∞", "inf")) for cell in cells]
        return dict(zip(("coverage", "largest", "mae", "psnr"), figures, strict=True))

    def press(self, name, *keys):
        for key in keys:
            self.frame.press(f"#{name}", key)
        self.settle()

    def run_python(self, scene):
        """The variables that the page's Python leaves behind."""
        variables = {"scene": scene}
        exec(self.settle().frame.text_content("#python"), variables)
        return variables


# Not for the whole session: Playwright keeps an event loop running, which other tests could not share.
@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="the viewer's tests need Playwright")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("the viewer's tests need chromium on PATH")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(
            executable_path=chromium, args=["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        )
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a `Page`, or HTML that holds some, and returns a `Tab` for each. Any request or script error fails."""
    context = browser.new_context(
        offline=True, permissions=["clipboard-read", "clipboard-write"], viewport={"width": 700, "height": 500}
    )
    path, faults = tmp_path / "page.html", []
    context.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("weberror", lambda error: faults.append(error.error))

    def open_tab(page, before=""):
        tab = context.new_page()
        tab.add_init_script(before)
        if isinstance(page, str):
            path.write_text(f'<!doctype html><meta charset="utf-8">{page}', "utf-8")
        else:
            page.save(path)
        tab.goto(path.as_uri())
        return [Tab(frame) for frame in tab.frames[1:]] or Tab(tab).settle()

    yield open_tab
    context.close()
    assert not faults


@pytest.fixture
def balls():
    """The built-in scene, its camera and its sun, small."""
    setup = ps.load_setup(size=(160, 120))
    return setup.scene, setup.camera, setup.lights[0]
