"""Model files, layer configs, and the exports to ONNX and PyTorch."""
