# `htrseg synth --style strings`. A pair is the least and the most.
width: 640
height: 480
strings: [1, 10]        # on an image
length: [1, 10]         # characters in a string
alphabet: "123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
size: [18, 48]          # of the em, in pixels
colour: [0, 200]        # of each channel
rotation: 25            # degrees either way
tries: 800              # to find room for a string, which is then left out

# For each image. The kinds of question take turns until there are so many.
questions: 100
absent_characters: 3    # each of these three is asked as `detect` and as `points out`
absent_strings: 5
near_misses: 10000      # at most one for each substring
answer_tokens: 128      # a longer answer is left out, never cut; null keeps them all
