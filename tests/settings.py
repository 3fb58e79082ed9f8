from replyqa.settings import *  # noqa: F403
