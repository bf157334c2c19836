"""The suggested k of a set of trips."""

from ...routes.baselines.method import is_baseline
from ...routes.elbow import suggest_k
from ...routes.settings import DEFAULT_MAX_K, RouteSettings
from .analysis import RouteAnalysis


def suggested_k(analysis: RouteAnalysis) -> int:
    """The bend of the k-paths curve up to `DEFAULT_MAX_K`, however much of a curve is shown.

    Other methods and measures take k-paths' suggestion, as their own curves are slow and can rise.
    """
    chosen = analysis.settings
    if is_baseline(chosen):
        settings = RouteSettings(seed=chosen.seed)
        analysis = RouteAnalysis(analysis.data, analysis.filter, settings, analysis.cache)
    return suggest_k([point.objective_m for point in analysis.elbow(DEFAULT_MAX_K)])
