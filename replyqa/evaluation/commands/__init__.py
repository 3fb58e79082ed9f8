"""`replyqa eval`. Only `stored` and `running` need Django."""
