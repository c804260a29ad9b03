"""A second reading of a page, which starts from the numbers that add up and only then asks for their names.

The first reading loses a whole scheme with one name that it cannot read. This one takes every number that may
be a weight (`figures`), every name that it may have (`guesses`), and finds the runs of them that make the
whole (`search`). What speaks for a run (`cues`) is weighed by scores that were fitted to labelled syllabi.
"""
