"""What only streams of format version 1 need. Nothing here is imported until one is met."""
