"""The gateway's hands: each worker takes an operation and data, never a script built from text."""
