"""Found by Django at start-up. Importing the pages registers their model admins."""

from replyqa.admin.navigation import page_modules

page_modules()
