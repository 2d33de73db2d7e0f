from django.urls import path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import SimpleRouter

from autogrd_kb.api.endpoints import (
    accounts,
    algorithms,
    champions,
    dataset_results,
    datasets,
    evaluations,
    fits,
    groups,
    imports,
    jobs,
    models,
    out_of_fold,
    predictions,
    recommendations,
    thresholds,
    vocabulary,
    webhooks,
)


class DatasetViewSet(
    out_of_fold.OutOfFoldActions,
    fits.DatasetFitActions,
    groups.SnapshotActions,
    dataset_results.DatasetResultActions,
    datasets.BaseDatasetViewSet,
):
    """Datasets that you can see, newest first."""


class EvaluationViewSet(evaluations.BaseEvaluationViewSet, imports.ImportActions):
    """Results, newest first."""


class FitViewSet(
    groups.FitPromotionActions,
    predictions.PredictionActions,
    thresholds.ThresholdActions,
    fits.BaseFitViewSet,
):
    """The models that the workers have built, newest first."""


router = SimpleRouter()
for prefix, endpoint in {
    "datasets": DatasetViewSet,
    "recommendations": recommendations.RecommendationViewSet,
    "evaluations": EvaluationViewSet,
    "families": vocabulary.FamilyViewSet,
    "algorithms": algorithms.AlgorithmViewSet,
    "metrics": vocabulary.MetricViewSet,
    "models": models.ModelViewSet,
    "rules": models.RuleViewSet,
    "fits": FitViewSet,
    "predictions": predictions.PredictionViewSet,
    "groups": groups.GroupViewSet,
    "jobs": jobs.JobViewSet,
    "webhooks": webhooks.WebhookViewSet,
    "imports": imports.ImportViewSet,
    "audit": accounts.AuditViewSet,
}.items():
    router.register(prefix, endpoint, basename=prefix)

app_name = "api"
urlpatterns = [
    *router.urls,
    path("groups/best/", champions.GroupChampionView.as_view(), name="groups-best"),
    path("me/", accounts.MeView.as_view(), name="me"),
    path("schema/", SpectacularJSONAPIView.as_view(authentication_classes=[]), name="schema"),
    path("docs/", TemplateView.as_view(template_name="api/docs.html"), name="docs"),
]
