"""`import data_loader`, as tutorials write it, gives `digitlab.data_loader`."""

import sys

from digitlab import data_loader

sys.modules[__name__] = data_loader
