"""What labels and expert answers buy, and which to buy next."""
