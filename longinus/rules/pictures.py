"""Which pictures are worth a look for words."""


def may_hold_words(width: float, height: float) -> bool:
    """By its size in pixels. An icon, a bullet, a rule and a tracker's dot do not."""
    return min(width, height) >= 16 and max(width, height) >= 80
