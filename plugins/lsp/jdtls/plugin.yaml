apiVersion: 1
version: 1.57.0
description: Eclipse JDT Language Server, for Java.
tools:
  - name: jdtls
    conda: [jdtls=1.57.0, python=3.12.15]
lsp:
  command: ["${ASSAY_TOOL_JDTLS}/bin/jdtls"]
  env:
    CONDA_PREFIX: ${ASSAY_TOOL_JDTLS}
  languages: {.java: java}
  ignore: [.project, .classpath, .settings, .factorypath]
