"""The data viewer's computations, each done by the library that holds the data."""
