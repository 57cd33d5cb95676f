"""Let remote AI agents drive a Mac without trusting them."""
