from django.urls import path

from autogrd_kb.operations.metrics import MetricsView

urlpatterns = [path("metrics", MetricsView.as_view(), name="prometheus")]
