"""Compiles and runs cells, and says what became of them."""
