"""Looks at values without running the user's code: no repr, property, iterator or lazy computation of theirs."""
