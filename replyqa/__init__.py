"""ReplyQA. The names exported here are the public Python API."""
