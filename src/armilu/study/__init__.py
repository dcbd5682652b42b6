"""The paper's study as one job: its systems, the steps that train and judge them, and its tables."""
