from django.contrib import admin
from django.urls import include, path, re_path

from autogrd_kb.api import errors

admin.autodiscover()  # here, so that workers and the sweeper start without what the pages import

urlpatterns = [
    path("api/v1/", include("autogrd_kb.api.urls")),
    re_path(r"^api/", errors.unknown_address, name="api-unknown"),
    path("admin/", admin.site.urls),
    path("", include("autogrd_kb.operations.urls")),
    path("", include("autogrd_kb.portal.urls")),
]

handler500 = errors.server_error
