"""The shared encoder, its heads, and their export to int8 ONNX."""
