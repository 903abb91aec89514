"""What the network's output means; targets and decoding both follow it."""

STRIDE = 2
"""Input pixels to a side of an output cell."""
INPUT_MULTIPLE = 32

MAPS = ("core", "along_x", "along_y", "to_baseline", "to_top", "to_bottom", "log_height", "row")
CORE, ALONG_X, ALONG_Y, TO_BASELINE, TO_TOP, TO_BOTTOM, LOG_HEIGHT, ROW = range(len(MAPS))
LEVEL_MAPS = ("gap", "word_top", "word_bottom", "opens", "closes")
"""Further channels, in a model that has learned words or paragraphs."""
GAP, WORD_TOP, WORD_BOTTOM, OPENS, CLOSES = range(len(MAPS), len(MAPS) + len(LEVEL_MAPS))

UNIT = 16.0
"""Input pixels to a unit of the distance maps and of the height."""

# In line heights. The core stops short of the ends, so that neighbouring cells stay apart.
CORE_RISE = 0.2
CORE_HALF_WIDTH = 0.16
CORE_INSET = 0.15
PARAGRAPH_REACH = 6
"""A line's start tells whether it opens a paragraph, and its end whether it closes one."""
