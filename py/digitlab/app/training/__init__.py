"""Endpoints of the Train view: settings, the run, checkpoints, links and model files."""
