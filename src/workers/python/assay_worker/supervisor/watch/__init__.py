"""What Linux can tell of the files that other processes and compiled code use. docs/protocol.md has the requests."""
