apiVersion: 1
version: 1.57.0
description: Eclipse JDT Language Server, for Java.
tools:
  - name: jdtls
    conda: [jdtls=1.57.0, python=3.12.15]
lsp:
  command:
    - sh
    - -c
    - |
      # Its own Maven reads none of MAVEN_ARGS, so it is told where the dependencies are.
      tail=$(printf '%s' "$MAVEN_ARGS" | sed -n 's/.*\(-Dmaven\.repo\.local\.tail=[^ ]*\).*/\1/p')
      exec jdtls ${tail:+"--jvm-arg=$tail"} --jvm-arg=-Djava.import.generatesMetadataFilesAtProjectRoot=false
  env:
    CONDA_PREFIX: ${ASSAY_TOOL_JDTLS}
    # The project's JDK may be too old to run it.
    JAVA_HOME: ${ASSAY_TOOL_JDTLS}/lib/jvm
  languages: {.java: java}
  ignore: [.project, .classpath, .settings, .factorypath]
