"""The paper's study as one job: its presets of systems, the steps that train and score them, and its tables."""
