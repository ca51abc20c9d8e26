apiVersion: 1
version: 1.0.102
description: GitHub Copilot CLI, offline, on the run's provider and model.
tools:
  - name: copilot
    conda: [nodejs=24.16.0]
    npm: ["@github/copilot@1.0.102"]
agent:
  model: required
  command:
    - ${ASSAY_TOOL_COPILOT}/bin/node
    - ${ASSAY_TOOL_COPILOT}/bin/copilot
    - --prompt=${ASSAY_PROMPT}
    - --allow-all
    - --no-ask-user
    - --output-format=json
    # s1 has no sub-agents.
    - --excluded-tools
    - task
    - read_agent
    - list_agents
    - write_agent
  env:
    COPILOT_PROVIDER_BASE_URL: ${ASSAY_GATEWAY_URL}
    COPILOT_PROVIDER_API_KEY: ${ASSAY_GATEWAY_KEY}
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "128000"
    COPILOT_MODEL: ${ASSAY_MODEL}
    # It does not start without trust roots, even for plain HTTP.
    SSL_CERT_FILE: ${ASSAY_TOOL_COPILOT}/ssl/cacert.pem
    COPILOT_OFFLINE: "true"
    COPILOT_AUTO_UPDATE: "false"
