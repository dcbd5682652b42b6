"""The Hugging Face Hub: downloads, cards and pushes."""
