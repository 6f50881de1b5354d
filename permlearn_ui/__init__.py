"""What the pages share: figures, the player, controls, caching and the launcher."""
