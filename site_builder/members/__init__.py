"""Repairs that only invited members can read. docs/formats.md has the scheme."""
