"""Training: recipes, and one loop for every kind of model."""
