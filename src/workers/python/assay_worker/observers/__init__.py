"""Each module has an `Observer(session)`, whose methods are called in this order.

- `before_cell(cell_id, tree)`. Edited modules are reloaded after it.
- `before_statement(index)`, as each top-level statement of `tree` begins. The one before it has then ended well.
- `after_statements(completed)`, when the last has ended, well or not. Open figures are shown after it.
- `after_cell()`, which gives JSON.
"""
