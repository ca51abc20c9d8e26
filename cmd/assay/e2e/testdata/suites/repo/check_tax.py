import not_installed
import tax


def test_rate():
    assert tax.RATE == not_installed.RATE
