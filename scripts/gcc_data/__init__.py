"""Derives the tables in data/gcc/ by questioning real GCC cross compilers."""
