"""Synthetic pen strokes and photos of digits and signs."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

GLYPH_HEIGHT = 100
LINE_SPACING = 170  # in the units of `GLYPHS`
SUPERSAMPLING = 2  # pages are drawn this much larger and then reduced, for antialiasing
DESK_COLOR = (70, 45, 30)


def make_arc(center_x, center_y, radius_x, radius_y, start_degrees, end_degrees):
    angles = np.radians(np.linspace(start_degrees, end_degrees, 20))
    x, y = center_x + radius_x * np.cos(angles), center_y + radius_y * np.sin(angles)
    return list(zip(x, y, strict=True))


# Strokes in a box 60 wide and 100 high. They differ from the letterforms used in pretraining.
GLYPHS = {
    "0": [make_arc(30, 50, 28, 50, -90, -455)],
    "1": [[(12, 30), (40, 0), (38, 100)]],
    "2": [[*make_arc(30, 26, 26, 26, 190, 390), (3, 100), (60, 98)]],
    "3": [make_arc(28, 24, 25, 24, 200, 450) + make_arc(28, 74, 30, 26, 270, 520)],
    "4": [[(30, 0), (0, 66), (62, 66)], [(46, 22), (45, 100)]],
    "5": [[(12, 2), (8, 46), *make_arc(27, 70, 30, 30, 240, 510)], [(16, 0), (60, 0)]],
    "6": [make_arc(52, 70, 49, 70, 265, 180) + make_arc(30, 74, 27, 26, 180, -170)],
    "7": [[(0, 2), (58, 0), (22, 100)], [(16, 52), (60, 52)]],
    "8": [make_arc(30, 23, 22, 23, 90, 450), make_arc(30, 73, 28, 27, -90, 270)],
    "9": [[*make_arc(30, 26, 26, 26, 0, -360), (55, 66), *make_arc(30, 72, 25, 28, 0, 150)]],
    ".": [[(28, 94), (31, 97)]],
    ",": [[(34, 88), (32, 104), (22, 122)]],
    "-": [[(4, 54), (56, 52)]],
    "+": [[(4, 52), (56, 52)], [(30, 26), (30, 80)]],
    "=": [[(4, 40), (56, 40)], [(4, 66), (56, 66)]],
    "×": [[(8, 30), (52, 80)], [(52, 30), (8, 80)]],
    "÷": [[(2, 54), (58, 54)], [(29, 26), (31, 28)], [(29, 80), (31, 82)]],
    " ": [],
}


def make_strokes(text, left=0, top=0, height=100, pitch=85):
    """Return strokes of (x, y) points. `pitch` is the advance per symbol in percent of `height`."""
    scale = height / GLYPH_HEIGHT
    return [
        [
            (left + (x + column * pitch) * scale, top + (y + row * LINE_SPACING) * scale)
            for x, y in stroke
        ]
        for row, line in enumerate(text.split("\n"))
        for column, character in enumerate(line)
        for stroke in GLYPHS[character]
    ]


def _add_ruled_lines(page, paper_color, line_color, symbol_height, has_grid):
    lines = Image.new("RGB", page.size, paper_color)
    draw = ImageDraw.Draw(lines)
    spacing, thickness = round(symbol_height * 1.3), max(2, symbol_height // 22)
    for y in range(spacing // 3, page.height, spacing):
        draw.line([(0, y), (page.width, y)], line_color, thickness)
    if has_grid:
        for x in range(spacing // 3, page.width, spacing):
            draw.line([(x, 0), (x, page.height)], line_color, thickness)
    # The transmittances of the strokes and of the printed lines multiply.
    pixels = np.asarray(lines, np.float32) * np.asarray(page) / paper_color
    return Image.fromarray(pixels.astype(np.uint8))


def _draw_desk(page):
    width, height = page.size
    left_edge = [(0, 0), (0.08 * width, 0), (0.03 * width, height), (0, height)]
    bottom_right_corner = [(0.5 * width, height), (width, 0.93 * height), (width, height)]
    for polygon in left_edge, bottom_right_corner:
        ImageDraw.Draw(page).polygon(polygon, DESK_COLOR)


def _add_shadow(pixels):
    """Darken `pixels` gradually toward the bottom, and sharply across a diagonal edge."""
    height, width, _ = pixels.shape
    y, x = np.ogrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    illumination = (1 - 0.25 * y) * (0.75 - 0.25 * np.tanh((x + 0.4 * y - 0.55) * 60))
    return pixels * illumination[..., None].astype(np.float32)


def make_photo(
    text,
    size=(900, 600),
    height=70,
    *,
    pitch=85,
    stroke_width=0.07,
    ink_color=(30, 30, 40),
    paper_color=(235, 232, 222),
    ruling=None,
    has_grid=False,
    tilt_degrees=0,
    shadow=False,
    has_desk=False,
    noise=3,
    strokes=None,
):
    """Return a uint8 RGB image of `text` on paper.

    `size` and the symbols' `height` are in pixels, and `stroke_width` is a fraction of `height`.
    `ruling` is the colour of printed lines, and `noise` is a standard deviation. `strokes`
    replaces `text`, in coordinates that are `SUPERSAMPLING` times the image's.
    """
    page_width, page_height = (SUPERSAMPLING * length for length in size)
    page = Image.new("RGB", (page_width, page_height), paper_color)
    if strokes is None:
        left, top = 0.15 * page_width, 0.12 * page_height
        strokes = make_strokes(text, left, top, SUPERSAMPLING * height, pitch)
    line_width = round(SUPERSAMPLING * stroke_width * height)
    for stroke in strokes:
        ImageDraw.Draw(page).line(stroke, ink_color, line_width, joint="curve")
    if ruling:
        page = _add_ruled_lines(page, paper_color, ruling, height, has_grid)
    page = page.rotate(tilt_degrees, Image.Resampling.BILINEAR, fillcolor=paper_color)
    page = page.reduce(SUPERSAMPLING)
    if has_desk:
        _draw_desk(page)
    pixels = np.asarray(page.filter(ImageFilter.GaussianBlur(0.6)), np.float32)
    if shadow:
        pixels = _add_shadow(pixels)
    pixels = pixels + noise * np.random.default_rng(0).standard_normal(pixels.shape, np.float32)
    return np.clip(pixels, 0, 255).astype(np.uint8)
