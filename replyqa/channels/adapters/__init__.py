"""One module for each kind of channel. They are all imported at start-up."""
