apiVersion: 1
version: 1.0.102
description: GitHub Copilot CLI, offline, on the run's provider and model.
tools:
  - name: copilot
    conda: [nodejs=24.16.0]
    npm: ["@github/copilot@1.0.102"]
agent:
  model: required
  wires: [chat, responses, messages]
  setups: [s1, s1_lsp, s1_eval, s2_rag_naive, s2_rag_ast, s3]
  signals:
    subagentTools: [task]
    subagentHeaders: {x-interaction-type: ^conversation-subagent$}
    lspTools: [lsp]
    compaction: ^Please create a detailed summary of the conversation so far\. The history is being compacted
