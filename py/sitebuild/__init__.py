"""Builds the static site from the source. It is not part of the installed package."""
