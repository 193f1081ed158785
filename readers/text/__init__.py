"""Plain text: decoding, sentences, passages and quotes."""
