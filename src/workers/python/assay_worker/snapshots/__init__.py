"""Variables as files, for checkpoints and for sharing. A file holds one part: variables that share objects."""
