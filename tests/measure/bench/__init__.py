"""`make bench`: joincheck beside other schedule explorers, in CPU time."""
