"""Training: recipes, augmentation, the one loop that every kind of model shares, and the checkpoints that it writes."""
