"""Data augmentation: synthetic training turns that are made from the labelled ones."""
