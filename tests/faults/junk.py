"""Seeded bad input: awkward values, and small damage to good ones."""

TEXTS = [
    *["", " ", "\0", "\r\nX: y", "%", "%00", "%ff", "%2e%2e%2f", "..", "../../..", "/", "//", "\\", "~", "~nobody"],
    *['"', "'", "`", "[", "]", "{", "}", "[]", "{}", "null", "<b>", "{{7*7}}", "%s", "-", "--", "-1", "0"],
    *["*", "a:b", "1e999", "nan"],
    *["²", "٣", "é", "İ", "\u202e", "\ufeff", "🎉", "\ud800", "9" * 19, "9" * 5000, "a" * 300, "a" * 9000, "[" * 3000],
    *["0000-00-00", "0001-01-01", "9999-12-31", "9999-12-31T23:59:59-23:59", "1970-01-01", "2027-02-30", "99999999d"],
    *["https://example.com/a", "https://[", "https://example.com:99999/", "https://xn--/", "http://a@example.com"],
]  # fmt: skip
NUMBERS = [0, 1, -1, 2, 100, 0.5, -0.0, 2**31, 2**53, 2**63, 2**64, -(2**63) - 1, 1e308, 1e-320, float("nan")]


class Junk:
    def __init__(self, random):
        self.random, self.pick = random, random.choice

    def text(self, *good):
        """One of `good` with some damage, or something else altogether."""
        if not good or self.random.random() < 0.4:
            return self.pick(TEXTS)
        text = self.pick(good)
        for _ in range(self.random.randint(1, 3)):
            start = self.random.randint(0, len(text))
            end = min(len(text), start + self.pick([0, 0, 1, 1, 4, 40]))
            piece = text[start:end]
            other = self.pick([self.pick(TEXTS), "", piece * 2, piece * 50, piece.swapcase(), self.pick("0123456789")])
            text = text[:start] + other + text[end:]
        return text

    def bytes(self, *good):
        return encoded(self.text(*(each.decode(errors="surrogateescape") for each in good)))

    def value(self, depth=2):
        kind = self.random.randrange(6 if depth else 4)
        if kind < 4:
            return self.pick([TEXTS, TEXTS, NUMBERS, [True, False, None]][kind])
        items = [self.value(depth - 1) for _ in range(self.random.randrange(3))]
        return items if kind == 4 else {self.text(): each for each in items}

    def damaged(self, good):
        """A JSON value with one part replaced, damaged or left out."""
        if not isinstance(good, dict | list) or not good or self.random.random() < 0.1:
            return self.text(good) if isinstance(good, str) and self.random.random() < 0.6 else self.value()
        copy, key = good.copy(), self.pick(list(good) if isinstance(good, dict) else range(len(good)))
        if self.random.random() < 0.15:
            del copy[key]
        else:
            copy[key] = self.damaged(good[key])
        return copy


def encoded(text):
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="surrogatepass")
