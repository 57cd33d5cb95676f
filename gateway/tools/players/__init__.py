"""Music and Spotify."""
