apiVersion: 1
version: "1"
description: An example language server. It finds definitions and references in Python by name alone.
tools:
  - name: python
    conda: [python=3.12.15, pytest=8.4.2, pip=26.2.1]
lsp:
  command: [python, "${ASSAY_PLUGIN_DIR}/server.py"]
  languages: {.py: python}
