"""`rxvigil_grades`: CTCAE terms, stated grades, and what became of each finding."""
