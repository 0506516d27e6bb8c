"""Kohonen maps and clustering: from a customer table to named segments."""

from pathlib import Path
from typing import TYPE_CHECKING

from somlab.lazy import lazy_names

__version__ = "0.2.0"

# In a clone, the folders that install as somlab.dashboards and somlab.datasets lie beside this one.
if Path(__file__).parent.with_name("pyproject.toml").is_file():
    __path__.append(str(Path(__file__).parent.parent))

__all__ = [
    "SOM",
    "FuzzyCMeans",
    "InputError",
    "KMeans",
    "KMedians",
    "KMedoids",
    "LatentClasses",
    "Model",
    "Preparation",
    "Preparer",
    "SOMClustering",
    "SoftKMeans",
    "Stopped",
    "Study",
    "Table",
    "analysis",
    "analyze",
    "analyze_blocks",
    "cluster",
    "datasets",
    "explore",
    "inspect_table",
    "load_model",
    "plots",
    "read_table",
    "report",
    "rfm",
    "score",
    "score_blocks",
    "silhouette_score",
    "som",
    "study",
    "table",
    "write_report",
    "write_table",
]

if TYPE_CHECKING:  # for editors and type checkers
    import somlab.datasets as datasets
    from somlab import analysis, cluster, plots, report, som, study, table
    from somlab.classes.estimator import LatentClasses
    from somlab.cluster import FuzzyCMeans, KMeans, KMedians, KMedoids, SoftKMeans, silhouette_score
    from somlab.dashboards import explore
    from somlab.errors import InputError, Stopped
    from somlab.model import Model, load_model
    from somlab.report import write_report
    from somlab.som import SOM, SOMClustering
    from somlab.study import Study, analyze, score
    from somlab.study.blocks import analyze_blocks, score_blocks
    from somlab.study.preparer import Preparer
    from somlab.table import Preparation, Table, read_table, write_table
    from somlab.table.rfm import rfm
    from somlab.table.summary import inspect_table
else:  # names load on first use, so that `somlab --help` imports nothing heavy
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            ".classes.estimator": ["LatentClasses"],
            ".cluster": ["FuzzyCMeans", "KMeans", "KMedians", "KMedoids", "SoftKMeans", "silhouette_score"],
            ".dashboards": ["explore"],
            ".errors": ["InputError", "Stopped"],
            ".model": ["Model", "load_model"],
            ".report": ["write_report"],
            ".som": ["SOM", "SOMClustering"],
            ".study": ["Study", "analyze", "score"],
            ".study.blocks": ["analyze_blocks", "score_blocks"],
            ".study.preparer": ["Preparer"],
            ".table": ["Preparation", "Table", "read_table", "rfm", "write_table"],
            ".table.summary": ["inspect_table"],
        },
        ["analysis", "cluster", "datasets", "plots", "report", "som", "study", "table"],
    )
