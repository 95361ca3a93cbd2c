"""How good a family's fixtures are: mutants that they let live, and inputs beyond them."""
