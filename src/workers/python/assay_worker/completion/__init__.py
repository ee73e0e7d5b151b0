"""Completion, hover and signature help from the live namespace. Nothing here calls the user's code."""
