apiVersion: 1
version: "4"
description: Decides with RefactoringMiner whether the requested refactoring was performed on the task's Java method.
tools:
  - name: jdk
    conda: [openjdk=25.0.2]
  - name: refactoring-miner
    maven: ["com.github.tsantalis:refactoring-miner:3.0.10"]
    compile: Detect.java
    path: ${ASSAY_REFACTORING_MINER}
metric:
  outputs: [detector, typeDetected, foundBy, pure, purity, detections, detectionCount, syntaxErrors, skippedFiles]
  options:
    type: >-
      The refactoring: Extract Method, Extract And Move Method, Move Method, Move And Rename Method, Inline Method
      or Move And Inline Method.
    class: The class that declares the method in the baseline, with its package. A nested class is dotted.
    method: >-
      The method to extract from, move or inline, as in read(byte[], int) or in RefactoringMiner's own form.
      A bare name will do if it has no overloads.
    file: The file that declares the method. The default is any file that is named after the class.
    line: A line of the method or of its Javadoc, which tells apart methods of anonymous classes.
    caller: The method to inline into. The default is any, as it is if the baseline has none of that signature.
