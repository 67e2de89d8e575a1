"""Looking after the data: cards, review, audit and exports."""
