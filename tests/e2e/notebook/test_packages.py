"""Packages load from a local mirror of the distribution, on another origin."""

from playwright.sync_api import expect

from package_mirror import write_archive
from site_server import serve_site
from sitebuild import kernels, packages

SOLVER_MODULE = """import ctypes, dates, numpy
ctypes.CDLL("libsolver.so")
answer = int(numpy.prod(dates.factors))
"""
MATPLOTLIB_FILES = {
    "matplotlib/__init__.py": "def rcdefaults(): pass\ndef use(backend): pass",
    "matplotlib/pyplot.py": "def streamplot(): print('real streamplot')",
}


def write_mirror(directory):
    """Write the packages to `directory`, and return their lock entries."""
    library = {"libsolver.so": kernels.assemble_module(4)}
    dependencies = ["numpy", "dates", "libsolver"]
    return {
        "solver": write_archive(
            directory, "solver", {"solver.py": SOLVER_MODULE}, dependencies, ["solver"]
        ),
        "dates": write_archive(directory, "dates", {"dates.py": "factors = 6, 7"}, [], ["dates"]),
        "libsolver": write_archive(directory, "libsolver", library, install_dir="dynlib"),
        "matplotlib": write_archive(directory, "matplotlib", MATPLOTLIB_FILES, [], ["matplotlib"]),
    }


def test_packages_are_downloaded_after_consent_verified_and_cached(visitor, site, tmp_path):
    with serve_site(tmp_path) as mirror:
        mirror.headers["Access-Control-Allow-Origin"] = "*"
        packages.write_packages(tmp_path, write_mirror(tmp_path), mirror.url, [])
        distribution_url = packages.get_distribution_url().encode()
        site.faults["packages.json"] = lambda _: (tmp_path / "packages.json").read_bytes()
        site.faults["index.html"] = lambda page: page.replace(distribution_url, mirror.url.encode())
        visitor.expected_errors.append(f"unexpected request to {mirror.url}")
        lab = visitor.open_tab().open(f"{site.url}index.html")
        lab.open_view("code")

        lab.run_code("import solver\nprint(solver.answer)")
        expect(lab["package-prompt"]).to_contain_text("dates 1.0, libsolver 1.0")
        assert mirror.requested == []
        lab["package-size"].click()
        expect(lab["package-prompt"]).to_contain_text("Size: 0.0")
        lab.assert_accessible()
        mirror.faults["dates"] = lambda content: content[:-1] + b"x"
        lab["package-download"].click()
        expect(lab["package-prompt"]).to_contain_text("dates does not match its hash")
        mirror.faults.clear()
        lab["package-download"].click()
        expect(lab["code-output"]).to_have_text("42")
        assert mirror.sent.count("solver-1.0-py3-none-any.whl") == 1  # the retry found it cached

        lab.run_code("import matplotlib.pyplot as plt\nplt.streamplot()")
        lab["package-offer"].click()
        expect(lab["package-ready"]).to_be_visible()
        lab.run_code()
        expect(lab["code-output"]).to_have_text("real streamplot")
        assert lab.page.evaluate("caches.keys()").count(f"digitlab-{site.url}packages") == 1
