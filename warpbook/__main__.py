import sys

from warpbook.cli import main

sys.exit(main())
