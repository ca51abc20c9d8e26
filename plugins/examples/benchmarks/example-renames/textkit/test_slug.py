from slug import slugify


def test_punctuation_goes():
    assert slugify("Hello, World!") == "hello-world"


def test_long_titles_are_cut():
    assert slugify("a b c", most=2) == "a-b"
