"""Finding out what is wrong: `doctor` and `selftest`. The running service answers most of it."""
