"""The installed wheel works outside the checkout, without Node."""

import os
import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from sitebuild.tools import ROOT_DIR


def test_serve_and_export_from_a_wheel(visitor, tmp_path):
    pip_wheel = [
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
    ]
    subprocess.run([*pip_wheel, "--wheel-dir", tmp_path, ROOT_DIR], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
        (entry_points,) = (name for name in wheel.namelist() if name.endswith("entry_points.txt"))
        assert b"digitlab = digitlab.cli:main" in wheel.read(entry_points)
    command = [
        sys.executable,
        "-c",
        "import webbrowser; webbrowser.open = str; from digitlab.cli import main; main()",
    ]
    isolation_options = {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONPATH": str(tmp_path / "installed"), "PATH": ""},
    }

    subprocess.run([*command, "export", "exported"], check=True, **isolation_options)
    assert (tmp_path / "exported" / ".nojekyll").exists()
    visitor.site.directory = tmp_path / "exported"
    exported_lab = visitor.open()
    assert exported_lab.train(epochs=1, examples=10_001) > 85

    with subprocess.Popen(
        [*command, "serve", "--port", "0", "--host", "localhost"],
        stdout=subprocess.PIPE,
        text=True,
        **isolation_options,
    ) as server:
        try:
            visitor.site.url = server.stdout.readline().split()[3]
            lab = visitor.open()
            lab.draw_text("9")
            expect(lab["prediction"]).to_have_text("9")
            lab.train(epochs=1)
        finally:
            server.terminate()
