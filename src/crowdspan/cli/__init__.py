"""The command line. It only translates: the rules live in the workflows."""
