"""Exams and their forecasts."""
