from django.urls import path

from replyqa.channels.views import callback

urlpatterns = [path("<uuid:uid>/", callback, name="channel_callback")]
