"""Sets of rows in integer columns, and the joins between them."""
