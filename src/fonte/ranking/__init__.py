"""Fusing, reranking, grading and rewriting."""
