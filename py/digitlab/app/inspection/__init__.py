"""Endpoints that show the inside of a network: its activations, weights and gradients."""
