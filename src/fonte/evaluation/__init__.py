"""Scores a company's own questions stage by stage, under one or several settings."""
