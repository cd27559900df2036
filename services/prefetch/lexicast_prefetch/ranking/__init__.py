"""Prefetch lists."""
