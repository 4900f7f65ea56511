"""The long search for codes of one weight."""
