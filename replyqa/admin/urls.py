from django.contrib import admin
from django.urls import path

from replyqa.admin.navigation import page_modules

urlpatterns = [
    *(route for module in page_modules() for route in getattr(module, "urlpatterns", ())),
    path("", admin.site.urls),
]
