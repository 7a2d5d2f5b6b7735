"""File parsers, one module for each format, listed in `registry`.

A parser returns the values that a file contains. It does not decide which of them are images or
labels; `interpretation` does.
"""
