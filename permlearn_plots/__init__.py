"""From the engine's results to figures, players and offline files. Nothing here needs a server."""
