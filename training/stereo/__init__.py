"""The two networks of `normprod stereo`, and the pairs that they learn from."""
