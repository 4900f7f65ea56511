"""The Codebook type, and what can be measured on one."""
