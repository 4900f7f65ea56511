"""What is learned from the scores of trained columns: a decoder, and codewords for new classes."""
