apiVersion: 1
version: "1"
description: An example metric. It fails a patch that makes a Python function longer than a limit.
module: function_length.py
tools:
  - name: python
    conda: [python=3.12.15, pytest=8.4.2, pip=26.2.1]
metric:
  outputs: [tooLong]
  options:
    maxLines: The most lines that a new or grown function may have. The default is 40.
