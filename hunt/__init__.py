"""The long searches that fill the catalogue, and their replay. See README.md in this folder."""
