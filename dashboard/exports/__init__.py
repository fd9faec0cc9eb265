"""What leaves the product: result tables, the block list, the MTurk file and the report."""
