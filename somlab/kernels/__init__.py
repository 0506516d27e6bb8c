"""Compiled loops over arrays, and the blocks and threads that they run on."""
