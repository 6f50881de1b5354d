"""Groups of settings that several pages ask for."""
