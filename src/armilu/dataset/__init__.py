"""Turns as Hugging Face datasets: the rows of each config, and the Parquet folder that holds them."""
