"""What an export carries in place of Assay. The files that it needs are joined into one module, `_assay`."""
