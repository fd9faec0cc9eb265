"""What the answer is: one model for each kind of question."""
