"""Reading observations from files."""
