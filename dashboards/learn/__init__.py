"""The course as a web app of its own. It takes no uploads and holds no tables, so it can be served to a class."""

from .app import create_app, warm_up
from .places import link
from .teacher import teacher_link

__all__ = ["create_app", "link", "teacher_link", "warm_up"]
