"""The calls that read the canvas, a test example or a photo."""
