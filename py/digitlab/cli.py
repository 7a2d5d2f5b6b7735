"""The `digitlab` command of an installed package."""

import argparse
import shutil
from pathlib import Path

from .server import DEFAULT_PORT, serve_site

SITE_DIR = Path(__file__).parent / "site"


def export_site(output_directory: Path) -> None:
    """Copy the built site to `output_directory`, over any earlier export.

    Raises:
        SystemExit: If `output_directory` is a file, or holds another site.
    """
    is_earlier_export = (output_directory / "digitlab.webmanifest").exists()
    has_index_page = (output_directory / "index.html").exists()
    if output_directory.is_file() or (has_index_page and not is_earlier_export):
        raise SystemExit(
            f"{output_directory} is a file or contains another site. Choose another directory."
        )
    shutil.copytree(SITE_DIR, output_directory, dirs_exist_ok=True)
    print(f"Wrote the site to {output_directory}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="digitlab", description="Serve or export digitlab.")
    subparsers = parser.add_subparsers(dest="command", required=True)
    serve_parser = subparsers.add_parser("serve", help="serve the site and open it in a browser")
    serve_parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s")
    serve_parser.add_argument(
        "--host", default="127.0.0.1", help="0.0.0.0 accepts connections from the local network"
    )
    export_parser = subparsers.add_parser("export", help="copy the static site to a directory")
    export_parser.add_argument("output_directory", type=Path)
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    if not SITE_DIR.exists():
        raise SystemExit("This copy has no built site. In a checkout, run: python build.py serve")
    if options.command == "serve":
        serve_site(SITE_DIR, options.port, options.host)
    else:
        export_site(options.output_directory)
