"""Tokens, tags, inference over tag chains, and the decoder."""
