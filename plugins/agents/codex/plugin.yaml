apiVersion: 1
version: 0.177.3
description: OpenAI's Codex CLI, on the run's provider and model.
tools:
  - name: codex
    conda: [nodejs=24.16.0]
    npm: ["@openai/codex@0.177.3"]
agent:
  model: required
  wires: [responses]
  # It has no client for a language server.
  setups: [s1, s1_eval, s2_rag_naive, s2_rag_ast, s3]
  signals:
    # The model's id chooses the namespace.
    subagentTools: [multi_agent_v1.spawn_agent, collaboration.spawn_agent]
    subagentHeaders: {x-openai-subagent: ^collab_spawn$}
    compaction: ^You are performing a CONTEXT CHECKPOINT COMPACTION\.
