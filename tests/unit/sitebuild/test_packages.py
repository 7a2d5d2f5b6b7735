"""The package catalog, and the bundling of packages from a local mirror."""

import json

import pytest

from package_mirror import write_archive
from site_server import serve_site
from sitebuild import content_security, packages, runtime, tools


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setattr(tools, "CACHE_DIR", tmp_path / "cache")
    directory = tmp_path / "mirror"
    entries = {
        "table": write_archive(directory, "table", {"table.py": ""}, ["numpy", "Date_Util"]),
        "date-util": write_archive(directory, "date-util", {"date_util.py": ""}),
        "unused": write_archive(directory, "unused", {"unused.py": ""}),
    }
    with serve_site(directory) as server:
        yield server, entries


def read_catalog(site_directory):
    return json.loads((site_directory / "packages.json").read_text())


def test_a_default_build_makes_no_request(mirror, tmp_path):
    server, entries = mirror
    packages.write_packages(tmp_path, entries, server.url, [])
    assert server.requested == []
    assert read_catalog(tmp_path)["table"]["url"] == server.url + entries["table"]["file_name"]


def test_a_bundled_package_is_served_by_the_site_with_its_dependencies(mirror, tmp_path):
    server, entries = mirror
    packages.write_packages(tmp_path, entries, server.url, ["Table"])
    catalog = read_catalog(tmp_path)
    for name in "table", "date-util":
        expected = (server.directory / entries[name]["file_name"]).read_bytes()
        assert (tmp_path / catalog[name]["url"]).read_bytes() == expected
        assert catalog[name]["size"] == len(expected)
    assert not server.was_requested("unused")


def test_bundling_refuses_a_wrong_hash_and_an_unknown_name(mirror, tmp_path):
    server, entries = mirror
    server.faults["unused"] = lambda content: content + b"x"
    with pytest.raises(SystemExit, match="has SHA-256"):
        packages.write_packages(tmp_path, entries, server.url, ["unused"])
    with pytest.raises(SystemExit, match="no package 'torch'"):
        packages.write_packages(tmp_path, entries, server.url, ["torch"])


def test_the_real_lock_file_gives_a_closed_catalog_that_our_numpy_satisfies(tmp_path):
    entries = json.loads((runtime.PYODIDE_DIR / "pyodide-lock.json").read_text())["packages"]
    packages.write_packages(tmp_path, entries, "mirror/", [])
    catalog = read_catalog(tmp_path)
    assert {"matplotlib", "pandas", "pillow", "scikit-learn", "scipy"} <= catalog.keys()
    assert "numpy" not in catalog
    assert {name for entry in catalog.values() for name in entry["dependencies"]} <= catalog.keys()
    # An extension runs on the NumPy that it was built with, or a later one of that major version.
    lock_major, lock_minor = map(int, entries["numpy"]["version"].split(".")[:2])
    major, minor = map(int, runtime.NUMPY_REQUIREMENT.removeprefix("numpy==").split(".")[:2])
    assert major == lock_major
    assert minor >= lock_minor


def test_the_policy_allows_only_the_directory_of_the_distribution():
    url = packages.get_distribution_url()
    assert url.endswith("/full/")
    policy = content_security.build_page_policy("", "", url)
    assert [part for part in policy.split("; ") if "//" in part] == [f"connect-src 'self' {url}"]
