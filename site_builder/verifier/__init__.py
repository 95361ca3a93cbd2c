"""`verify`: run a site or a bundle again, and check that all its parts agree."""
