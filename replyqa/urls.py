from django.urls import include, path
from django.views.generic import RedirectView

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", include("replyqa.admin.urls")),
    path("channels/", include("replyqa.channels.urls")),
    path("", include("replyqa.api.urls")),
]

handler400 = "replyqa.api.fallbacks.bad_request"
handler500 = "replyqa.api.fallbacks.server_error"
