"""Dates, periods, and the order in time of a table's rows."""
