"""What a sample shows: its states, its types, its unusual sequences and what comes next."""
