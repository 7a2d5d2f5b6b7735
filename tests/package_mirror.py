"""Builds a small stand-in for Pyodide's distribution, with lock entries of its own."""

import hashlib
import zipfile


def write_archive(directory, name, files, depends=(), imports=(), install_dir="site"):
    """Write a wheel or, for "dynlib", a zip of `files`, and return its lock entry."""
    is_wheel = install_dir == "site"
    stem = f"{name.replace('-', '_')}-1.0"
    path = directory / (f"{stem}-py3-none-any.whl" if is_wheel else f"{stem}.zip")
    directory.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for file_name, content in files.items():
            archive.writestr(file_name, content)
        if is_wheel:
            archive.writestr(f"{stem}.dist-info/METADATA", f"Name: {name}\nVersion: 1.0\n")
    return {
        "version": "1.0",
        "file_name": path.name,
        "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
        "depends": list(depends),
        "imports": list(imports),
        "install_dir": install_dir,
    }
