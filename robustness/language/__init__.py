"""What plugins know of a text: its parse, word vectors, n-gram models and goodness."""
