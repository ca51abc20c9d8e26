def _clean(text: str) -> str:
    return "".join(c if c.isalnum() else " " for c in text)


def _cut(words: list[str], most: int) -> list[str]:
    return words[:most]


def slugify(title: str, most: int = 5) -> str:
    words = _clean(title.lower()).split()
    return "-".join(_cut(words, most))
