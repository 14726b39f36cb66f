from joincheck.features.base import FurtherFeature


class Status(FurtherFeature):
    """Every run has a status, so there is nothing to grow."""

    name = "status"
    share = 0
