"""Judges what comes in. Internal, and independent of `replyqa` and `audit`."""
