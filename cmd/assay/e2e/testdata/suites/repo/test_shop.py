import uuid
from pathlib import Path

import pytest
from shop import code_of, label, total


def test_total():
    assert total(40, 0.5) == 20


def test_label():
    assert label("tea") == Path("out/label.txt").read_text()


@pytest.mark.parametrize("code", [f"{uuid.uuid4()}-a"])
def test_code(code):
    assert code_of(code).isupper()
