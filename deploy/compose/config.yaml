# Settings for every role in compose.yaml. The config.yaml at the top of the repository lists the keys.
version: 1
providers:
  ollama:
    baseUrl: http://ollama:11434/v1
