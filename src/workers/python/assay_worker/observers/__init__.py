"""Each module has an `Observer(session)` with `before_cell(cell_id, tree)` and `after_cell()`, which gives JSON."""
