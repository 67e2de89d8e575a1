"""Binds a query to the columns, products and live values that its asker may see, and runs it once."""
