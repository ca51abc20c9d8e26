from shop import checkout


def test_adds_up():
    assert checkout([1, 2], 0) == 3


def test_discount():
    assert checkout([5], 2) == 3
