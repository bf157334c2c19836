"""The suggested k of a set of trips."""

from ...routes.elbow import suggest_k
from ...routes.settings import DEFAULT_MAX_K, RouteSettings
from .analysis import RouteAnalysis


def suggested_k(analysis: RouteAnalysis) -> int:
    """The bend of the curve up to `DEFAULT_MAX_K`, however much of a curve is shown.

    Other measures take EBD's suggestion: the curve is of EBD anyway, and theirs are slow to draw.
    """
    chosen = analysis.settings
    if chosen.measure != "ebd":
        settings = RouteSettings(seed=chosen.seed)
        analysis = RouteAnalysis(analysis.data, analysis.filter, settings, analysis.cache)
    return suggest_k([point.objective_m for point in analysis.elbow(DEFAULT_MAX_K)])
