apiVersion: 1
version: "1"
description: Records how like a reference the patch's Java is, as CodeBLEU and its four parts. It always passes.
metric:
  outputs: [codebleu, ngram, weightedNgram, syntax, dataflow]
  options:
    reference: The Java text to compare with. Without it there is no score.
    file: The file of the patched tree to compare. The default is the methods that the patch adds or changes.
