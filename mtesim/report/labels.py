"""Fitting a user's text into a table's cell or a figure's label."""


def short(text: str, width: int) -> str:
    """The text on one line. Long text loses its middle, since names often differ at their ends."""
    if len(text) > width:
        head = (width - 3) // 2
        text = f"{text[:head]}...{text[len(text) - (width - 3 - head) :]}"
    return "".join(letter if letter.isprintable() else " " for letter in text)
