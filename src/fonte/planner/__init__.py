"""GraphPlanner: learns which roles and models a question deserves."""
