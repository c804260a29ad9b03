"""Options in, one call, result out."""
