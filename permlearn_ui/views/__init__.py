"""The views of each page that has several, and what the two data pages say of their results."""
