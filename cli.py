"""Run the command line from a checkout: `python cli.py ask ...`."""

from pyreason.commands import main

if __name__ == "__main__":
    main()
