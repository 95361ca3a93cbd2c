"""All that reads or migrates what earlier releases stored.

content/ reads old records and addresses through `records` and `archives`, so this package lies
below it. `families`, `page_1` and `rerun` serve `upgrade` and `verify`, and need today's pipeline
and judge: pyproject.toml names them as the exceptions.
"""
