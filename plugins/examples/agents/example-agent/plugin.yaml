apiVersion: 1
version: "1"
description: An example agent. It gives the model one tool, a shell, and stops when the model calls none.
module: launch.py
tools:
  - name: python
    conda: [python=3.12.15, pytest=8.4.2, pip=26.2.1]
agent:
  model: required
  wires: [chat]
  setups: [s1, s1_eval]
