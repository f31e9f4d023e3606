site_name: imprecise_stats
site_description: Statistics for values known only as intervals or fuzzy intervals
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_options:
              warnings: false
            heading_level: 3
            inherited_members: true
            members_order: source
            filters: ["!^_"]
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false
nav:
  - Tutorial: index.md
  - By kind of data:
      - non-detects.md
      - brackets.md
      - dilutions.md
      - expert-estimates.md
  - Data:
      - data.md
      - reading.md
      - command-line.md
  - Fitting:
      - choosing-a-method.md
      - fitting.md
      - inference.md
      - goodness-of-fit.md
      - comparing-and-plotting.md
      - regression.md
      - turnbull.md
      - solvers.md
      - studies.md
      - mathematics.md
  - Beyond fitting:
      - descriptive.md
      - reconciliation.md
      - measures.md
      - choquet.md
  - Reference:
      - reference.md
      - performance.md
      - architecture.md
