"""Each module serves the requests `MODULE.FUNCTION`, as `FUNCTION(session, params)`, and is imported at first use."""
