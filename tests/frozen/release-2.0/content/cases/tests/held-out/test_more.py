from shop.cart import total


def test_three_lines_of_the_order():
    assert total(["jam", "tea", "jam"]) == 11
