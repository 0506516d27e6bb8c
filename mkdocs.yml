# The manual as a site: `uv run --group docs zensical serve`
site_name: somlab
site_description: Kohonen maps and clustering for customer tables
site_dir: build/site
use_directory_urls: false # so that the pages also open from a folder; only the search needs a server
exclude_docs: |
  *.py
  __pycache__/

nav:
  - Start:
      - Welcome: index.md
      - Tutorial: tutorial.md
      - reading-a-map.md
      - gallery.md
  - Segment a table:
      - reading.md
      - transactions.md
      - preparation.md
      - dashboard.md
      - evidence.md
      - study.md
      - compare.md
      - large-tables.md
  - Act on the segments:
      - outcomes.md
      - report.md
      - scoring.md
      - sql.md
  - Research and teach:
      - som.md
      - methods.md
      - plots.md
      - minisom.md
      - teaching.md
  - Look up:
      - glossary.md
      - formats.md
      - privacy.md
      - datasets.md
      - measurements.md
      - architecture.md
  - API:
      - api/study.md
      - api/results.md
      - api/tables.md
      - api/estimators.md
      - api/plots.md
      - api/datasets.md
      - api/lessons.md

theme:
  font: false # web fonts would come from the network
  icon:
    logo: material/hexagon-multiple
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections

extra_css: [site.css]

extra:
  generator: false

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 2
            inherited_members: true
            line_length: 90
            merge_init_into_class: true
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_heading: true
            show_source: false
