"""Monitoring of training: divergence, inactive units, early stopping and advice."""
