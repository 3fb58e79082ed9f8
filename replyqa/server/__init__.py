"""Running ReplyQA: first-time set-up, the demo, the web server and its workers."""
