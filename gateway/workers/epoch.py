"""Times in Apple's stores count from 2001: in seconds, or in Messages in nanoseconds."""

APPLE_EPOCH = 978_307_200


def from_apple(seconds: float) -> float:
    """Unix time, as `clock.iso` takes it."""
    return seconds + APPLE_EPOCH


def to_apple(unix: float) -> float:
    return unix - APPLE_EPOCH


def from_apple_nanoseconds(nanoseconds: int) -> float:
    return from_apple(nanoseconds / 1e9)


def to_apple_nanoseconds(unix: float) -> int:
    """Held within SQLite's integers, which a bound such as the year 3000 would overflow."""
    return max(-(2**63), min(round(to_apple(unix) * 1e6) * 1000, 2**63 - 1))
