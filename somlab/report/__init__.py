"""Handing a study over: one offline HTML file, and pictures for slides."""

from somlab.report.page import report_html, write_report
from somlab.report.pictures import Slide, slides, write_slides
from somlab.report.words import trust_sentence

__all__ = ["Slide", "report_html", "slides", "trust_sentence", "write_report", "write_slides"]
