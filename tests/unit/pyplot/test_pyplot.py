"""What the pyplot subset refuses, ignores, decimates and delays."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from digitlab import pyplot
from digitlab.pyplot import rate_limit
from digitlab.pyplot.decimation import LINE_COLUMN_COUNT, decimate_line, select_markers
from digitlab.pyplot.modules import create_modules
from digitlab.pyplot.unsupported import UnsupportedAttributeError


@pytest.fixture
def run_program(figures, monkeypatch):
    for name, module in create_modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    return lambda source: exec(source, {"plt": pyplot, "np": np})


def test_a_figure_retains_its_id_until_show_closes_it(figures):
    for _ in range(2):
        pyplot.clf()
        pyplot.plot([1, np.nan])
        pyplot.pause(0)
    pyplot.show()
    pyplot.subplot(121)
    pyplot.subplot(1, 2, 2)
    pyplot.show()
    pyplot.show()
    first_id = figures[0]["id"]
    summaries = [(figure["id"] - first_id, len(figure["plots"])) for figure in figures]
    assert summaries == [(0, 1)] * 3 + [(1, 2)]


@pytest.mark.parametrize(
    "source",
    [
        "plt.pie([1])",
        "plt.gca().twinx()",
        "plt.plot([1, 2], drawstyle='steps')",
        "plt.bar([1], [2], yerr=[1])",
        "plt.hist([1], bottom=2)",
        "plt.imshow([[1]], norm='log')",
        "plt.imshow([[1]], cmap='rocket')",
        "plt.fill_between([1, 2], [1, 2], where=[True, False])",
        "plt.yscale('symlog')",
        "plt.subplot(projection='3d')",
        "plt.axes([0, 0, 0.5, 0.5])",
        "plt.contourf([0, 1, 5], [0, 1], np.eye(2, 3))",
        "plt.gca().set_xticklabels(['', 'a'])",
        "from matplotlib.colors import LogNorm; LogNorm()",
        "import matplotlib.image as mpimg; mpimg.imread('a.png')",
    ],
)
def test_what_changes_the_meaning_is_refused(run_program, source):
    with pytest.raises(UnsupportedAttributeError, match="needs real matplotlib"):
        run_program(source)


def test_styling_and_common_imports_do_not_end_a_program(run_program, figures):
    run_program("""
import matplotlib, matplotlib.cm as cm, matplotlib.pylab
from matplotlib import pyplot, style, rcParams
from matplotlib.ticker import MaxNLocator
from pylab import *
matplotlib.use("Agg"); style.use("ggplot"); plt.rc("font", size=9); rcParams.update({"a.b": 1})
with plt.style.context("bmh"):
    fig, ax = subplots(figsize=(4, 3), dpi=80, constrained_layout=True)
line, = plot(arange(3), rand(3), lw=2, markeredgecolor="k", zorder=3, label="a")
line.set_linewidth(3); ax.spines["top"].set_visible(False); ax.set_facecolor("w")
ax.tick_params(axis="x", labelsize=8); ax.xaxis.set_ticks_position("bottom"); ax.xaxis.tick_top()
setp(ax.get_xticklabels(), rotation=45, ha="right", rotation_mode="anchor")
legend(frameon=False).get_frame().set_alpha(0.5); title("t", fontsize=9).set_fontweight("bold")
imshow(eye(2), cmap=cm.binary); colorbar(shrink=0.5).ax.set_ylabel("count", rotation=-90)
annotate("a", (0, 0), (1, 1), arrowprops={}); fill_between([0, 1], [1, 2], alpha=0.2)
fig.patch.set_facecolor("w"); fig.canvas.manager.set_window_title("w"); tight_layout(); show()
""")
    [plot] = figures[0]["plots"]
    assert (plot["x_axis"]["tick_rotation"], plot["colorbar"]["axis"]["label"]) == (45, "count")


def test_a_step_histogram_overlays_unfilled_bars(run_program, figures):
    run_program("plt.hist([[0, 1], [1, 1]], 2, histtype='step', alpha=0.5); plt.show()")
    first, second = figures[0]["plots"][0]["marks"]
    np.testing.assert_array_equal(first["xs"], second["xs"])
    assert (first["fill"], first["stroke"]) == ("#00000000", "#1f77b480")


def test_savefig_shows_the_figure_and_says_that_no_file_was_written(run_program, figures, notes):
    run_program("plt.plot([1, 2]); plt.savefig('cost.png', dpi=300); plt.close()")
    assert len(figures) == 1
    assert "cost.png was not written" in str(*notes)


@pytest.mark.parametrize("scale", ["linear", "log"])
@pytest.mark.parametrize(
    "ys", [[-1e308, 1e308], [1e18, 1e18 + 256], [0, 5e-324], [5e-324, 1e308], [np.nan], [], [-1]]
)
def test_extreme_values_give_ticks_within_the_axis(figures, ys, scale):
    pyplot.plot(ys)
    pyplot.yscale(scale)
    pyplot.show()
    ticks = figures[0]["plots"][0]["y_axis"]["ticks"]
    assert 2 <= len(ticks) <= 11
    assert np.all(abs(ticks - 0.5) < 0.501)


def test_decimation_retains_the_extremes_of_each_column_and_the_gaps():
    xs = (np.arange(150_000) + 0.5) / 150_000
    ys = np.random.default_rng(0).normal(size=len(xs))
    ys[70_010:70_020] = np.nan
    kept_xs, kept_ys = decimate_line(xs, ys)
    assert len(kept_xs) <= 4 * LINE_COLUMN_COUNT + 6
    assert np.isnan(kept_ys).any()
    starts = np.searchsorted(kept_xs, np.arange(LINE_COLUMN_COUNT) / LINE_COLUMN_COUNT)
    for extreme in np.fmin, np.fmax:
        expected = extreme.reduce(ys.reshape(LINE_COLUMN_COUNT, -1), axis=1)
        np.testing.assert_array_equal(extreme.reduceat(kept_ys, starts), expected)


@pytest.mark.parametrize(("alpha", "depth"), [(1, 1), (0.5, 8)])
def test_decimation_retains_outliers_and_the_topmost_markers(alpha, depth):
    xs = np.append(0.9, np.full(30_000, 0.5))
    indices = select_markers(xs, xs, np.ones_like(xs), np.full_like(xs, alpha))
    assert indices.tolist() == [0, *range(len(xs) - depth, len(xs))]


def test_a_large_image_is_averaged_but_exact_when_zoomed_in(figures):
    pyplot.imshow(np.tile(np.eye(2, dtype=np.uint8), (1, 2048)), cmap="gray")
    pyplot.draw()
    pyplot.xlim(-0.5, 1.5)
    pyplot.draw()
    whole, zoomed = (figure["plots"][0]["marks"][0] for figure in figures)
    assert (whole["width"], set(whole["rgba"][::4])) == (1024, {128})
    assert zoomed["rgba"][::4].tolist() == [255, 0, 0, 255]


def test_a_loop_of_figures_is_delayed_and_none_is_dropped(run_program, figures, monkeypatch):
    delays = []
    clock = SimpleNamespace(monotonic=lambda: sum(delays), sleep=delays.append)
    monkeypatch.setattr(rate_limit, "time", clock)
    run_program("for _ in range(10): plt.plot([1, 2]); plt.show()")
    assert delays == []
    run_program("for _ in range(90): plt.plot([1, 2]); plt.show()")
    assert len(figures) == 100
    assert sum(delays) > 2
