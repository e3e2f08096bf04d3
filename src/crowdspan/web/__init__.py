"""The annotation server: HTTP in front of `crowdspan.project`, and the pages that call it."""
