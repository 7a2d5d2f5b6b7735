"""Runs each program with both pyplots, and compares what the page receives with matplotlib."""

import matplotlib
import matplotlib.pyplot as reference_pyplot
import numpy as np
import pytest
from matplotlib.colors import to_hex, to_rgba_array
from numpy.testing import assert_allclose

from digitlab import pyplot
from digitlab.pyplot.colors import load_color_tables, to_css_color
from sitebuild.color_tables import sample_color_tables

matplotlib.use("agg")

PROGRAMS = [
    "plt.plot([3, 1, 2]); plt.plot([1, 2], [[3, 4], [5, 6]], 'r--'); plt.plot(v, c='0.5')",
    "plt.plot(m); plt.plot(m, m ** 2, label=list('abcd')); plt.legend()",
    "plt.plot([0, 1], [2, 3], 'o', [4, 6], [5, 1], 'k.-'); plt.plot(v, marker='x', ls='')",
    "plt.plot(v, 'g^', alpha=0.5); plt.plot(v + 1, 'orange'); plt.plot([5], [5], 'C3s')",
    "plt.plot([2, 2]); plt.title('t'); plt.xlabel('x'); plt.ylabel('y'); plt.grid()",
    "plt.plot(v); low, high = plt.ylim(); plt.ylim(top=2 * high); plt.xlim(9, 0); plt.plot(9 * v)",
    "plt.plot(v); plt.gca().invert_yaxis(); plt.plot(3 * v); plt.margins(0.2)",
    "plt.plot(v); plt.axis([0, 5, -1, 1]); plt.xticks([0, 4, 12], list('abc'), rotation=45)",
    "plt.semilogy([1, 50, 2000]); plt.axhline(10, color='r'); plt.axvline(7, ls=':')",
    "a, = plt.plot(v); b, = plt.plot(-v, label='b'); plt.legend([b, a], ['x', 'y'], loc=2)",
    "a, = plt.plot(v, label='a'); plt.plot(-v, label='b'); plt.legend(handles=[a])",
    "plt.plot(v); plt.plot(-v); plt.legend(['train', 'test'], loc='upper left')",
    "a, = plt.plot([], []); a.set_data([1, 5], [2, 9]); plt.gca().relim(); plt.autoscale()",
    "a, = plt.plot([0, 1]); a.set_ydata([0.5, 3])",
    "plt.bar(['a', 'b'], [1, 2]); plt.bar(['b', 'c'], [3, 4], bottom=[2, 0], label='l')",
    "plt.bar(range(3), [1, -2, 3], 0.4, align='edge', color=['r', 'tab:blue'])[2].set_color('g')",
    "d = {'a': 1, 'b': 2}; plt.barh(list(d), d.values(), left=1); plt.plot([1, 2], [0, 1])",
    "plt.bar([1, 2], [3, 4], tick_label=['x', 'y'], edgecolor='k', linewidth=2)",
    "plt.hist(v); plt.hist(2 * v, 4, alpha=0.5); plt.plot(v)",
    "plt.hist([[1, 2, 2], [2, 3, 5, 5]], 3, label=['a', 'b']); plt.legend()",
    "plt.hist(v, 4, weights=np.arange(8), cumulative=True)",
    "plt.hist(v, [-2, 0, 0.5, 3], density=True, cumulative=-1, rwidth=0.5, align='left')",
    "plt.hist(m, 3, stacked=True, density=True, orientation='horizontal')",
    "plt.hist(v, range=(-1, 1), density=True, color='g')",
    "plt.hist([1, 1, 1, 2, 3, 3], 3, log=True)",
    "plt.scatter(v, v ** 2, c=np.arange(8), cmap='tab10'); plt.colorbar()",
    "plt.scatter([1, 2, 3], [1, 2, 4], c=[0.1, 0.5, 0.9], vmin=0, vmax=2, cmap=plt.cm.seismic)",
    "plt.scatter(v, v); plt.scatter(v, -v, c='r', marker='x'); plt.scatter(v, 2 * v, s=9)",
    "plt.scatter([1, 2], [1, 2], c=['r', '#0f0']); plt.scatter([3], [3], color=plt.cm.jet(0.3))",
    "plt.imshow(m); plt.plot([0, 9], [0, 1])",
    "plt.imshow(m, cmap='gray_r', origin='lower', vmin=-1, interpolation='nearest')",
    "plt.imshow(m, plt.get_cmap('RdBu', 5), extent=[0, 8, 1, 2], aspect='auto')",
    "plt.imshow(m > 0); plt.gray(); plt.axis('off')",
    "plt.rcParams['image.cmap'] = 'hot'; plt.imshow(m).set_data(m / 2); plt.clim(-1, 1)",
    "plt.imshow(np.arange(36).reshape(3, 4, 3) / 36); plt.gca().set_axis_off()",
    "plt.imshow(np.where(m > 0, m, np.nan), cmap='Blues')",
    "plt.matshow(m); plt.matshow(m.T, cmap='seismic')",
    """
plt.imshow(m, cmap=plt.cm.Blues); plt.colorbar(); plt.tight_layout()
plt.xticks(range(4), list('abcd'), rotation=90)
plt.gca().set(yticks=[0, 2], yticklabels=['p', 'q'])
for (i, j), x in np.ndenumerate(m):
    plt.text(j, i, f'{x:.1f}', ha='center', color='white' if x > 0 else 'black')""",
    "for i, a in enumerate(plt.subplots(2, 2, sharey=True)[1].flat): a.plot(i * v + i)",
    "plt.subplot(221); plt.plot(v); plt.subplot(212); plt.plot(-v); plt.subplot(221); plt.plot(v)",
    "plt.figure(figsize=(9, 3)).add_subplot(1, 3, (2, 3), xticks=[]).plot(v)",
    "plt.plot(v); plt.gca().xaxis.set_major_locator(plt.MultipleLocator(3))",
    "plt.matshow(np.eye(12)); plt.gca().xaxis.set_major_locator(plt.MultipleLocator(1))",
    "plt.axes().plot(1000 * v); plt.text(0.1, 0.9, 'a', transform=plt.gca().transAxes)",
]


def run_program(source, module):
    rng = np.random.default_rng(0)
    exec(source, {"plt": module, "np": np, "v": rng.normal(size=8), "m": rng.normal(size=(3, 4))})


def split_paths(marks, color_key):
    """Return the points and color of each polyline ("stroke") or polygon ("fill")."""
    paths = []
    for mark in marks:
        if mark["kind"] == "path" and (mark["fill"] == "#00000000") == (color_key == "stroke"):
            points = np.column_stack([mark["xs"], mark["ys"]])
            for part in np.split(points, np.flatnonzero(np.isnan(mark["xs"]))):
                paths.append((part[~np.isnan(part[:, 0])], mark[color_key], mark["dashes"]))
    return paths


def assert_marks_match(marks, axes):
    def to_fractions(points, transform=axes.transData):
        return (transform - axes.transAxes).transform(points)

    lines = [line for line in axes.lines if line.get_linestyle() != "None"]
    for (points, color, dashes), line in zip(split_paths(marks, "stroke"), lines, strict=True):
        assert_allclose(points, to_fractions(line.get_xydata(), line.get_transform()), atol=1e-9)
        assert color == to_hex((line.get_color(), line.get_alpha()), keep_alpha=True)
        assert bool(dashes) == line.is_dashed()

    for (points, color, _), bar in zip(split_paths(marks, "fill"), axes.patches, strict=True):
        expected = to_fractions(bar.get_bbox().get_points())
        assert_allclose(points[[0, 2]].clip(-1, 2), expected.clip(-1, 2), atol=1e-9)
        assert color == to_hex(bar.get_facecolor(), keep_alpha=True)

    for collection in axes.collections:
        collection.update_scalarmappable()
    groups = [(item.get_offsets(), item.get_facecolors()) for item in axes.collections] + [
        (line.get_xydata(), to_rgba_array(line.get_color(), line.get_alpha()))
        for line in axes.lines
        if line.get_marker() != "None"
    ]
    expected = [
        [*point, *color]
        for points, colors in groups
        for point, color in zip(
            to_fractions(points), np.resize(colors, (len(points), 4)), strict=True
        )
    ]
    actual = [
        row
        for mark in marks
        if mark["kind"] == "points"
        for row in np.column_stack([mark["xs"], mark["ys"], mark["rgba"].reshape(-1, 4) / 255])
    ]
    assert_allclose(actual, expected, atol=1 / 255)

    images = [mark for mark in marks if mark["kind"] == "image"]
    for mark, image in zip(images, axes.images, strict=True):
        left, right, bottom, top = image.get_extent()
        first, last = (top, bottom) if image.origin == "upper" else (bottom, top)
        corners = to_fractions([(left, first), (right, last)])
        assert_allclose([mark["xs"], mark["ys"]], corners.T, atol=1e-9)
        # A resampled colormap takes the nearest of 256 colors, where matplotlib interpolates.
        expected = image.to_rgba(image.get_array(), bytes=True).ravel()
        assert_allclose(mark["rgba"], expected, atol=2 if image.cmap.N < 256 else 1)

    texts = [mark for mark in marks if mark["kind"] == "text"]
    for mark, text in zip(texts, axes.texts, strict=True):
        position = to_fractions(text.get_position(), text.get_transform())
        assert_allclose([mark["x"], mark["y"]], position)
        assert (mark["text"], mark["color"][:7]) == (text.get_text(), to_hex(text.get_color()))


def assert_ticks_match(data, axis):
    start, end = axis.get_transform().transform(axis.get_view_interval())
    fractions = (axis.get_transform().transform(axis.get_majorticklocs()) - start) / (end - start)
    is_shown = abs(fractions - 0.5) < 0.5 + 1e-9
    assert data["label"] == axis.get_label_text()
    if axis.get_scale() == "linear":
        labels = np.array(axis.get_major_formatter().format_ticks(axis.get_majorticklocs()))
        assert data["tick_labels"] == labels[is_shown].tolist()
    elif is_shown.sum() < 2:
        return  # matplotlib labels minor ticks instead
    assert_allclose(data["ticks"], fractions[is_shown], atol=1e-9)


@pytest.fixture
def reference():
    with matplotlib.rc_context():
        yield reference_pyplot
    reference_pyplot.close("all")


@pytest.mark.parametrize("source", PROGRAMS, ids=range(len(PROGRAMS)))
def test_figure_matches_matplotlib(source, figures, reference):
    run_program(source, pyplot)
    pyplot.show()
    run_program(source, reference)
    for figure, number in zip(figures, reference.get_fignums(), strict=True):
        all_axes = [
            axes for axes in reference.figure(number).axes if axes.get_label() != "<colorbar>"
        ]
        for plot, axes in zip(figure["plots"], all_axes, strict=True):
            axes.get_xlim(), axes.get_ylim()  # applies the pending autoscaling
            axes.apply_aspect()
            assert_marks_match(plot["marks"], axes)
            assert (plot["title"], plot["has_frame"]) == (axes.get_title(), axes.axison)
            legend_texts = axes.get_legend().get_texts() if axes.get_legend() else []
            assert [entry["label"] for entry in plot["legend"]] == [
                text.get_text() for text in legend_texts
            ]
            if axes.axison:
                assert_ticks_match(plot["x_axis"], axes.xaxis)
                assert_ticks_match(plot["y_axis"], axes.yaxis)
            if spec := axes.get_subplotspec():
                column_count = spec.get_gridspec().ncols
                assert plot["column"] * column_count == spec.colspan.start * figure["column_count"]


@pytest.mark.filterwarnings("ignore:set_ticklabels")
@pytest.mark.parametrize("size", [2, 3, 9, 10])
def test_matshow_labels_without_ticks_land_where_matplotlib_puts_them(size, figures, reference):
    for module in pyplot, reference:
        axes = module.figure().add_subplot()
        axes.matshow(np.eye(size))
        axes.set_xticklabels(["", *"abcdefghij"[:size]])
    pyplot.show()
    assert_ticks_match(figures[0]["plots"][0]["x_axis"], axes.xaxis)


def test_filled_contours_have_the_colors_of_matplotlib(figures, reference):
    x, y = np.meshgrid(np.linspace(0, 1, 5), np.linspace(2, 3, 4))
    for levels in None, 4, [0, 0.2, 1]:
        contours = reference.contourf(x, y, x, levels=levels, cmap="Spectral")
        pyplot.contourf(x, y, x, levels=levels, cmap="Spectral")
        pyplot.show()
        [image] = figures[-1]["plots"][0]["marks"]
        row = image["rgba"].reshape(-1, 4)[: image["width"]]
        bands = np.searchsorted(contours.levels, (np.arange(len(row)) + 0.5) / len(row)) - 1
        assert_allclose(row, 255 * contours.get_facecolors()[bands], atol=1)


def test_colors_are_those_of_matplotlib():
    assert load_color_tables() == sample_color_tables()
    for color in "y", "C12", "tab:grey", "DarkRed", "#abc", "0.25", (0, 0.5, 1, 0.2), "none":
        assert to_css_color(color) == to_hex(color, keep_alpha=True)
