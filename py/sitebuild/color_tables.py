"""Samples matplotlib's colormaps and named colors into pyplot/color_tables.json.

Run `python -m sitebuild.color_tables` after upgrading matplotlib.
"""

import json

import matplotlib
import numpy as np
from matplotlib import colors

from .tools import PACKAGE_DIR


def sample_color_tables() -> dict[str, dict[str, str]]:
    """Return the colormaps and the named colors, each as hexadecimal RGB bytes."""
    colormaps = {}
    for name, colormap in matplotlib.colormaps.items():
        if name.endswith("_r") or "grey" in name:  # pyplot derives these
            continue
        colormaps[name] = colormap(np.arange(colormap.N), bytes=True)[:, :3].tobytes().hex()
    names = [*colors.BASE_COLORS, *colors.TABLEAU_COLORS, *colors.CSS4_COLORS]
    return {"colormaps": colormaps, "colors": {name: colors.to_hex(name)[1:] for name in names}}


if __name__ == "__main__":
    text = json.dumps(sample_color_tables(), indent=2)
    (PACKAGE_DIR / "pyplot" / "color_tables.json").write_text(f"{text}\n", encoding="utf-8")
