"""What the readers and writers of other tools' files share."""

# The annotator of a file that is one set of right answers and names nobody.
REFERENCE = "gold"
