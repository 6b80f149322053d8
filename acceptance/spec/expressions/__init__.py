"""Expressions on a row's cells: their syntax and their tree."""
