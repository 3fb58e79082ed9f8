"""Found by Django at start-up. Importing the pages registers their model admins."""

from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin  # noqa: F401
from django.contrib.auth.models import Group

from replyqa.admin.navigation import page_modules

# The groups are the three roles. They carry no permissions, so there is nothing in them to edit.
admin.site.unregister(Group)
page_modules()
