"""Splitting English, Chinese and mixed text into terms, and picking its keywords."""
