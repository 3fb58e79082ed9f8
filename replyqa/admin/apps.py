from django.apps import AppConfig


class AdminPagesConfig(AppConfig):
    name = "replyqa.admin"
    label = "admin_pages"
