"""Commands that write content: init, new and import. None of them overwrites a file."""
