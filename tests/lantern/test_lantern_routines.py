import itertools

import numpy as np
import pytest

from pyshadow.lantern import ONE, fdiv, ortho_matrix, res_shift, shadow_lit, v_norm


def test_division_truncates_towards_zero():
    assert [fdiv(1, 3), fdiv(-1, 3), fdiv(2, -3), fdiv(-2, -3)] == [21845, -21845, -43690, 43690]


def test_the_published_light_direction():
    assert v_norm((-ONE, ONE, ONE)) == (-37837, 37837, 37837)
    with pytest.raises(ValueError, match="zero"):
        v_norm((0, 0, 0))


def test_ortho_matrix_takes_its_box_to_the_unit_cube():
    matrix = np.reshape(ortho_matrix(4 * ONE, ONE, 9 * ONE), (4, 4)) / ONE
    assert (matrix @ (4, -4, -1, 1)).tolist() == [1, -1, -1, 1]
    assert (matrix @ (0, 2, -9, 1)).tolist() == [0, 0.5, 1, 1]


def test_res_shift():
    assert [res_shift(res) for res in (4096, 256, 64)] == [0, 4, 6]
    for res in 0, 300, 8192:
        with pytest.raises(ValueError, match="res must be"):
            res_shift(res)


@pytest.mark.parametrize(("res", "bias", "pcf"), [(16, 0, 1), (64, 256, 3), (256, 4000, 7), (4, 1, 15)])
def test_shadow_lit_agrees_with_a_count_of_taps(res, bias, pcf):
    random = np.random.default_rng(res)
    depths = random.choice([0, 30000, 30001, 65534, 65535, 65536], (res, res))
    ld = random.choice([-5, 30000 + bias, 30001 + bias, 65535, 70000, 2**40], 300)
    lu, lv = random.integers(-30_000, 4096 * 64 + 30_000, (2, 300))
    lu[0], lv[1] = 2**50, -(2**50)
    expected, texel = [], 4096 * 64 // res
    for depth, u, v in zip(ld, lu, lv, strict=True):
        taps = itertools.product(*(np.arange(pcf) - pcf // 2 + centre // texel for centre in (v, u)))
        seen = [depths[row, column] for row, column in taps if 0 <= row < res and 0 <= column < res]
        expected.append(pcf**2 - sum(stored < 65535 and depth - stored > bias for stored in seen))
    lit, taps = shadow_lit(ld, lu, lv, depths, res, bias, pcf)
    assert (lit.tolist(), taps) == (expected, pcf**2)


def test_shadow_lit_broadcasts():
    depths = np.zeros((16, 16), int)
    assert shadow_lit([[0], [9]], [0, 64, 128], 0, depths, 16, 8, 1)[0].tolist() == [[1, 1, 1], [0, 0, 0]]
    assert shadow_lit(9, 0, 0, depths, 16, 8, 3) == (5, 9)


@pytest.mark.parametrize(
    ("changes", "named"),
    [({"ld": 0.5}, "ld"), ({"res": 32}, "shadow_depth"), ({"pcf_n": 2}, "pcf"), ({"bias": -1}, "bias")],
)
def test_shadow_lit_names_a_bad_argument(changes, named):
    arguments = {"ld": 0, "lu": 0, "lv": 0, "shadow_depth": np.zeros((16, 16), int), "res": 16, "bias": 0, "pcf_n": 1}
    with pytest.raises((TypeError, ValueError), match=named):
        shadow_lit(**arguments | changes)
