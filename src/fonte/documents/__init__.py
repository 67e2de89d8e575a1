"""Answers from documents: which ones a question is about, the passage or cell that answers, or the closest ones."""
