"""Options in, one call, result out."""

import gc

# Only a command imports this. At the stock threshold, the collector would take a tenth of its start-up.
gc.freeze()  # Or its first round would visit all that has been loaded.
gc.set_threshold(50_000, 10, 10)
