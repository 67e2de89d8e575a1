"""What a conversation keeps of a query, and how a follow-up edits it."""
