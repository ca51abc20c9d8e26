# No retrieval, windows of lines, and whole definitions, in each prompt mode. 900 trials.
version: 1
name: Syntax trees against windows
benchmark: refactorbench
agents: [copilot]
models:
  - {provider: openrouter, model: qwen/qwen3.6-flash}
setups: [s1, s2_rag_naive, s2_rag_ast]
promptModes: [lazy, base, descriptive]
retrieval: {profile: study}
budget: {usd: 300}
