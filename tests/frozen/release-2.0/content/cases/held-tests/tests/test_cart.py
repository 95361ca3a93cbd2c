import pytest
from shop.cart import total


@pytest.mark.parametrize(("names", "price"), [(["tea", "jam"], 7), (["tea", "tea"], 6)])
def test_total(names, price):
    assert total(names) == price
