from pathlib import Path


def total(price, rate):
    return price - price * rate


def label(name):
    return f"Item {name} in {Path('currency.txt').read_text()}"


def code_of(code):
    return code.upper()


def double(n):
    """
    >>> double(2)
    4
    """
    return n * 2
