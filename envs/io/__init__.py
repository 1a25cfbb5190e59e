"""Reading a user's tables, maps and vectors."""
