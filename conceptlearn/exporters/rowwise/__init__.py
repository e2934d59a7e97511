"""A table model as plain tests on one row's cells: what the SQL and Python exports share."""
