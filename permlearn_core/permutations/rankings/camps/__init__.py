"""Who disagrees: camps found in the rankings, and groups known beforehand."""
