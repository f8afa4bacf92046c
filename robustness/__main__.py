"""`python -m robustness` is the `robust` command."""

from robustness.cli import main

if __name__ == "__main__":
    main()
