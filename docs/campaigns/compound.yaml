# The 177 Java tasks that combine two refactorings.
version: 1
name: Compound refactorings
benchmark: swe-refactor
tasks:
  facets: {compound: [true]}
stages: [all] # the published rule needs the whole build
agents: [copilot]
models:
  - {provider: openrouter, model: qwen/qwen3.6-flash}
budget: {usd: 100}
