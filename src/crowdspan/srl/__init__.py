"""Semantic roles: frames, the questions that they yield, curation and scoring."""
