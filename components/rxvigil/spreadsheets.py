"""Cells of tables that people open in a spreadsheet."""


def as_text(cell: str) -> str:
    """Mark as text what a spreadsheet would run as a formula."""
    return f"'{cell}" if cell.startswith(tuple("=+-@\t\r")) else cell
