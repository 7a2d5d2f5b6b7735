"""Endpoints of the Data view: data sets, the user's drawings, and fine-tuning on them."""
