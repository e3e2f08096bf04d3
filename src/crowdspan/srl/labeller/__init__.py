"""The statistical role labeller: the tagger's network with the predicate as its late condition."""
