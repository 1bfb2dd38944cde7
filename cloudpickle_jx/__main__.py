import sys

from cloudpickle_jx._cli.main import main

sys.exit(main())
