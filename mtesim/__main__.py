import sys

from mtesim.cli import main

sys.exit(main())
