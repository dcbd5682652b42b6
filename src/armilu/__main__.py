"""`python -m armilu` is the `armilu` command."""

from armilu.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
