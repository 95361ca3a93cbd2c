"""Repairs that only invited members can read. docs/members.md has the scheme."""
