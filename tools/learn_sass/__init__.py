"""Learns how SASS is encoded, by giving nvdisasm words and reading what it prints."""
