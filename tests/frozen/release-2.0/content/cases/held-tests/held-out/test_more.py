from shop.cart import total


def test_four_lines_that_only_members_see():
    assert total(["jam", "tea", "jam", "tea"]) == 14
