"""What a visitor can take away: tables as CSV, and views as a file that opens offline."""
