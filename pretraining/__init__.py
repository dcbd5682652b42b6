"""Pretrain the small English base that the `starter` recipe fine-tunes. Run it as `python -m pretraining`."""
