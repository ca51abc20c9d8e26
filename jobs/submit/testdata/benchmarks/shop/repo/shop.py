def cost(price: int, count: int) -> int:
    return price * count + 1
