"""One offline HTML file that hands a study over."""

from typing import TYPE_CHECKING

from somlab.files import PathName, replacing

if TYPE_CHECKING:
    from somlab.study import Study


def write_report(
    study: "Study", path: PathName, key: str | None = None, *, total: str | None = None, include_rows: bool = False
) -> None:
    """Write the report on the partition `key`. `total` is as for `Study.cards`.

    It holds no ids and no rows, and no statistics of cells or segments of under 5 rows, unless `include_rows` is set.
    """
    from somlab.report.page import report_html

    with replacing(path, [study.table.path, study.model.source]) as draft:
        draft.write_text(report_html(study, key, total, include_rows), encoding="utf-8")
