"""The kinds of fixtures. Each is a subclass of `Suite` (model/case.py), listed in table.py."""
