"""Shadow settings scored against exact shadows."""

from .diagnosis import Diagnosis, diagnose
from .report import save_report
from .sweeping import sweep
from .tuning import tune

__all__ = ["Diagnosis", "diagnose", "save_report", "sweep", "tune"]
