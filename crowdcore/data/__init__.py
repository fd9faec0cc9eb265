"""What is analysed: the labels, a question with all that is known of it, and a study of several questions."""
