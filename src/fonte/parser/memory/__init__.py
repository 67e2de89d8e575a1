"""Reading a user's own notes, and the questions about them."""
