apiVersion: 1
version: "5"
description: Decides from Python syntax trees whether the requested refactoring was performed on its target.
metric:
  outputs: [detections, detectionsTruncated, skippedFiles]
  options:
    type: >-
      The refactoring: Extract Method, Inline Method, Rename Method, Move Method, Extract And Move Method,
      Move And Rename Method, Rename Class, Move Class, Extract Class, Add Parameter, Remove Parameter,
      Rename Parameter, Extract Variable or Rename Variable.
    file: The path of the file that holds the target in the baseline.
    target: The function or class to refactor, dotted if it is nested, as in Parser.feed.
    name: The parameter or variable to rename or remove.
    newName: The new name, or the name of what is added or extracted. Without it, an extraction may choose any name.
    newFile: The file to move or extract to. The default is the target's own.
    newClass: The class to move or extract to. The default is the top level of newFile.
    caller: The function to inline into, dotted. The default is every function that calls the target.
    code: The statements or the expression to extract, quoted from the target. The default is any of its code.
    members: The methods and fields that Extract Class must move. The default is at least one.
    ignoreReferences: Patterns of paths that may keep using the old name or the old parameters.
