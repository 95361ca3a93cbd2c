"""The kinds of fixtures. Each is a subclass of `Suite` (model/suite.py), listed in table.py."""
