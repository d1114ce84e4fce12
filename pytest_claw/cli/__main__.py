import sys

from pytest_claw.cli import main

sys.exit(main())
