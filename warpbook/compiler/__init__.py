"""Finds headers and calls NVRTC. None of it needs a GPU."""
