"""`python -m somlab`."""

from somlab.cli import main

if __name__ == "__main__":
    main()
