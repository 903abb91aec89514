"""What the network's output means; targets and decoding both follow it."""

STRIDE = 2
"""Input pixels to a side of an output cell."""
INPUT_MULTIPLE = 32

MAPS = ("core", "along_x", "along_y", "to_baseline", "to_top", "to_bottom", "log_height", "row")
"""The first channels of the output; further ones, for other levels, leave these in place."""
CORE, ALONG_X, ALONG_Y, TO_BASELINE, TO_TOP, TO_BOTTOM, LOG_HEIGHT, ROW = range(len(MAPS))

UNIT = 16.0
"""Input pixels to a unit of the distance maps and of the height."""

# In line heights. The core stops short of the ends, so that neighbouring cells stay apart.
CORE_RISE = 0.2
CORE_HALF_WIDTH = 0.16
CORE_INSET = 0.15
