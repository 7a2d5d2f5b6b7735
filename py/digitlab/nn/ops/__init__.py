"""Memory layouts and in-place forms that make training faster in Pyodide.

Each equals a plain formula up to rounding. tests/unit/nn/test_ops.py compares the two, and
docs/performance.md gives the measured gains.
"""
