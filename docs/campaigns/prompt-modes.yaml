# How much does the detail of the instruction matter? 300 trials.
version: 1
name: Prompt modes
benchmark: refactorbench
agents: [copilot]
models:
  - {provider: openrouter, model: qwen/qwen3.6-flash}
promptModes: [lazy, base, descriptive]
budget: {usd: 100}
