"""Which rows deserve a person's time, and what their answers show. Chapter 14 explains it.

`selection` chooses the rows to label next, and `reweighting` allows for that choice in the fit.
`checks` measures accuracy on a random sample, and `held_out` finds the labels that seem wrong.
"""
