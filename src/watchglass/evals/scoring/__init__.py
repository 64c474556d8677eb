"""Scores stored transcripts again, and can be resumed."""
