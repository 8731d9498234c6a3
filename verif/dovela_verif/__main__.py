"""`python -m dovela_verif` is the `dovela` command."""

import sys

from dovela_verif.cli import main

sys.exit(main())
