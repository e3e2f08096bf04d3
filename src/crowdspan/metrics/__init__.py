"""Scores, agreement and significance."""
