# `htrseg synth --style pages`. A pair is the least and the most; a chance is from 0 to 1.
height: [1100, 1500]    # pixels
x_height: [8, 17]       # of the main text, in pixels
handwritten: 0.5        # the chance of a hand, if there are fonts for both hands and print
spread: 0.1             # of two pages on one image
columns: 0.3
marginalia: 0.35
glosses: 0.2            # between the lines
tables: 0.2
figures: 0.25           # staves, ornaments and woodcuts, which are no writing
rotation: 6             # degrees either way, at most
curved: 0.5
damage: 1               # scales the chance of stains, bleed-through, fading and blur; 0 is clean
