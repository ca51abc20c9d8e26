def _total(prices):
    total = 0
    for price in prices:
        total += price
    return total


def checkout(prices, discount):
    return _total(prices) - discount
