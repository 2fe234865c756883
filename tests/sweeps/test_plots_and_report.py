import csv
import dataclasses
import subprocess
import sys

import numpy as np
import pytest
import xarray as xr
from matplotlib.figure import Figure
from sweep_scenes import BOX, BULB, CAMERA, SCENE, SMALL, SUN

import pyshadow as ps
from pyshadow import plot
from pyshadow.sweeps import report, save_report

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.fixture(scope="module")
def table():
    return ps.sweep(SCENE, CAMERA, SUN, pcf=[3, 1], resolution=[32, 64], bias=[4000, "auto", 0], keep="rgb")


@pytest.fixture
def ax():
    return Figure().subplots()


def test_the_heat_map_has_bias_across_resolution_up_and_the_best_outlined(table, ax):
    plot.heat_map(table, ax=ax)
    expected = table.error.min("pcf").transpose("resolution", "bias").values
    assert (ax.images[0].get_array() == expected).all()
    assert [label.get_text() for label in ax.get_xticklabels()] == ["4000", "auto", "0"]
    column, row = np.add(ax.patches[0].get_xy(), 0.5).astype(int)
    assert expected[row, column] == expected.min() and "least over pcf" in ax.get_title()


def test_the_curve_follows_rising_bias_with_auto_apart(table, ax):
    plot.acne_against_leak(table.sel(pcf=1), ax=ax)
    row = table.sel(pcf=1, resolution=64, bias=["0", "4000", "auto"])
    points = np.column_stack((row.false_shadow, row.missed_shadow))
    assert (ax.lines[1].get_xydata() == points[:2]).all() and (ax.collections[1].get_offsets() == points[2]).all()


def test_the_contact_sheet_shows_each_picture_under_its_setting(table):
    sheet = plot.contact_sheet(table.sel(pcf=1), figure=Figure())
    assert len(sheet.axes) == 6 and sheet.axes[4].get_title().startswith("resolution 64, bias auto\nerror")
    assert (sheet.axes[4].images[0].get_array() == table.rgb.sel(pcf=1, resolution=64, bias="auto").values).all()


def test_captions_stay_text(tmp_path):
    sheet = plot.contact_sheet({r"$\nonsense$": ps.render(SCENE, CAMERA, SUN, shadows=None)}, figure=Figure())
    sheet.savefig(tmp_path / "sheet.png")
    assert sheet.axes[0].get_title() == r"$\nonsense$"


def test_the_depth_map_leaves_out_empty_texels():
    frame = ps.render(SCENE, CAMERA, SUN, shadows=SMALL)
    for source in frame, frame.shadows[0].layers[0], frame.shadow_map:
        shown = plot.depth_map(source, ax=Figure().subplots()).images[0].get_array()
        assert (shown.mask == (frame.shadow_map == 65535)).all() and (shown == frame.shadow_map).all()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda table: plot.heat_map(table, "bais"), "did you mean 'bias'"),
        (lambda table: plot.heat_map(table, "bias", "bias"), "both sides"),
        (lambda table: plot.heat_map(table.error), "the Dataset that sweep returns"),
        (lambda table: plot.heat_map(table.isel(pcf=0, bias=0, resolution=0)), "no axis"),
        (lambda table: plot.contact_sheet(table.drop_vars("rgb")), 'keep="rgb"'),
        (lambda table: plot.contact_sheet(table.isel(bias=[0] * 30)), "not 120"),
        (lambda table: plot.depth_map(table.rgb), "must have shape"),
    ],
)
def test_what_cannot_be_plotted_is_named(table, draw, message):
    with pytest.raises((ValueError, TypeError), match=message):
        draw(table)


def test_without_matplotlib_the_import_says_what_to_install():
    program = "import sys; sys.modules['matplotlib'] = None; import pyshadow.plot"
    assert '".[plot]"' in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr


def read_rows(folder):
    with (folder / "sweep.csv").open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("shadows", "axes", "plots"),
    [
        (SMALL, {"fit": ("view", BOX), "bias": ("auto", *range(0, 2000, 100)), "pcf": (1, 3)}, 4),
        (ps.Planar(), {"point": (None, (-1, 0, 0))}, 3),
        (ps.Traced(), {"strength": (1,)}, 3),
        (ps.Volume(), {}, 0),
    ],
)
def test_the_report_holds_the_table(tmp_path, shadows, axes, plots):
    setup = dataclasses.replace(ps.load_setup(size=(48, 32)), lights=(SUN, BULB)[: 1 + ("fit" not in axes)])
    table = ps.sweep(setup.scene, setup.camera, setup.lights, shadows=shadows, **axes)
    folder = tmp_path / "new" / "study"
    paths = save_report(table, folder, dataclasses.replace(setup, shadows=shadows, sweep=axes))
    assert sorted(paths) == sorted(folder.iterdir()) and len(paths) == 2 + plots
    xr.testing.assert_identical(xr.load_dataset(folder / "sweep.nc"), table)
    rows = read_rows(folder)
    assert len(rows) == table.error.size
    for row, place in zip(rows, np.ndindex(table.error.shape), strict=True):
        assert float(row["error"]) == table.error[place]
        assert all(row[name] == str(table.error[place][name].item()) for name in axes)
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in row.values())
        if "light" in table.dims:
            assert float(row["error_light_1"]) == table.error_by_light[place][1]


def test_a_report_without_matplotlib_still_has_the_tables(table, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "find_spec", lambda name: None)
    with pytest.warns(UserWarning, match="matplotlib is missing"):
        save_report(table, tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["sweep.csv", "sweep.nc"]


def test_a_report_that_fails_changes_no_file(table, tmp_path):
    (tmp_path / "sweep.csv").write_text("earlier")
    with pytest.raises(TypeError, match="netCDF"):
        save_report(table.assign_attrs(note={}), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
