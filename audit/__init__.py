"""Judges what goes out. Internal, and independent of `replyqa` and `safety`."""
