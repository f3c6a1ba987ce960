import sys

from longinus.cli import main

sys.exit(main())
