"""The denoiser's two networks, and the examples that they learn from."""
