"""Decides what parsed files mean: which values are images, which are labels, and their split."""
