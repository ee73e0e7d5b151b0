"""Variables as files, for checkpoints and for sharing. A file holds one part: variables that share objects.

A pickle names the functions that rebuild its values, such as `definitions._make_class`. Stored checkpoints still do,
so those functions keep their modules, names and parameters.
"""
