# Written by assay audit --save. To change it, audit and save again.
formatVersion: 1
findings:
  - task: ansible/add-log-parameter-get-group-vars
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 53d85b383bbf, task: 1a1bdc5c9af2, solution: 49c57d097005}
    tree: 0262a57f00d5c2651f1ce561a60a33a03a73743a
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: ansible/add-log-parameter-is-systemd-managed
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 53d85b383bbf, task: 148774dbc7a7, solution: 5467fb3863f7}
    tree: 0262a57f00d5c2651f1ce561a60a33a03a73743a
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: ansible/combine-namespace-compat
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 53d85b383bbf, task: a95801b3b514, solution: 6e610a3c30fe}
    tree: 0262a57f00d5c2651f1ce561a60a33a03a73743a
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: ansible/data-to-inventory-data
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 53d85b383bbf, task: 9f9987f7ec2a, solution: 0cb0a5767328}
    tree: 0262a57f00d5c2651f1ce561a60a33a03a73743a
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: ansible/move-quoting-splitter
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 53d85b383bbf, task: 9092e7c560e5, solution: fb4afcf23f78}
    tree: 0262a57f00d5c2651f1ce561a60a33a03a73743a
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: ansible/new-inventory-patterns
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 53d85b383bbf, task: 077662cefb55, solution: 990c55a3e338}
    tree: 0262a57f00d5c2651f1ce561a60a33a03a73743a
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: ansible/new-utils-class-connection
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 53d85b383bbf, task: 0fb48de7d504, solution: 9942ef9e9b38}
    tree: 0262a57f00d5c2651f1ce561a60a33a03a73743a
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: ansible/new-utils-from-basic
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 53d85b383bbf, task: 34bafaa8dc20, solution: 79fb02b4270c}
    tree: 0262a57f00d5c2651f1ce561a60a33a03a73743a
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: ansible/parse_key_value
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 53d85b383bbf, task: c18961acae66, solution: 2ebc95334dac}
    tree: 0262a57f00d5c2651f1ce561a60a33a03a73743a
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: ansible/rename-lenient-lowercase
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 53d85b383bbf, task: 9f3288f630d7, solution: e6d125d9eb41}
    tree: 0262a57f00d5c2651f1ce561a60a33a03a73743a
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: ansible/sort-groups-to-group-sort
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 53d85b383bbf, task: 7ea36cecbcf9, solution: d51ec3d602d8}
    tree: 0262a57f00d5c2651f1ce561a60a33a03a73743a
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: celery/add-log-parameter-get-digest-algorithm
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d6e51113fe, task: 950560dae1d3, solution: b50820559533}
    tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: celery/add-log-parameter-node-format
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d6e51113fe, task: bd416eb72e2c, solution: a7b84050e23d}
    tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: celery/annotation-utils
    status: unsound
    message: 'The reference solution does not pass: Of 8 hidden tests, 1 did not pass: TestCeleryAnnotationsUtils.test_resolve_all_in_all_declaration.'
    controls: {baselineSound: true, noopFails: true, oraclePasses: false, oracleVerified: false}
    madeOn: {benchmark: e4d6e51113fe, task: 1b9266b4d164, solution: 21f4996edba5}
    tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: celery/autoretry-to-retry
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d6e51113fe, task: 7a01fe71aef2, solution: ec0b1b7eb886}
    tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: celery/combine-unpickle-task
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d6e51113fe, task: 0e252ba78dda, solution: 5d2f8ea75552}
    tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: celery/dump-message-to-serialization
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d6e51113fe, task: 95987e5d0904, solution: 34fa5e1adfd5}
    tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: celery/ensure_serialize
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d6e51113fe, task: 7f0b471b8f70, solution: 1b8cb0cc61ce}
    tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: celery/evaluate-promises-to-serialization
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d6e51113fe, task: 31685e076688, solution: 3e40620a0589}
    tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: celery/expand-router-string-to-utils
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d6e51113fe, task: 5a6c4769edcb, solution: c02fb5ef1fa1}
    tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: celery/object-mro-lookup
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d6e51113fe, task: 0ebd262b3247, solution: b476ca462cb5}
    tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: celery/rename-host-format
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d6e51113fe, task: 858d19ec7889, solution: 40e8ecdf9e0b}
    tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: celery/truncate-text
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d6e51113fe, task: 10c7d1969b36, solution: 0bb77a55f4d5}
    tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/add-log-parameter-constant-time-compare
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: 8005cde3c142, solution: 0fb4ceed2003}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/add-log-parameter-get-resolver
    status: unsound
    message: 'The reference solution does not pass: Of 3 hidden tests, 1 did not pass: TestGetResolverLogging.test_usages_have_boolean_true.'
    controls: {baselineSound: true, noopFails: true, oraclePasses: false, oracleVerified: false}
    madeOn: {benchmark: 2df4a63155be, task: 681e270548ec, solution: b8e13b1f7cf1}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/add-log-parameter-resolve-error-handler
    status: unsound
    message: 'The reference solution does not pass: Of 2 hidden tests, 1 did not pass: TestResolveErrorHandler.test_usages_have_log_true.'
    controls: {baselineSound: true, noopFails: true, oraclePasses: false, oracleVerified: false}
    madeOn: {benchmark: 2df4a63155be, task: da2edc61d84f, solution: fafc6b4cf6e9}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/add-none-handling-duration-string
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: 4e23323ac455, solution: 889e4c6bb76a}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/combine-utils-dates-dateformat
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: 9e80258ff042, solution: 961097ebb61e}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/combine-utils-hashable-itercompat
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: a73b30f8eecd, solution: ebf1165ae128}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/new-converter-to-python-class
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: dd96cc40c536, solution: ada913b59881}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/new-path-traversal-exception
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: cbe0cb313d64, solution: 50a92864858e}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/new-reference-context-field-class
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: c46da4fc820a, solution: 3a5182ce4126}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/new-reference-context-graph-class
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: e893bb206ff4, solution: 1a41b039b82c}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/new-timezone-class
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: 925a3c770eb8, solution: 444dddd28511}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/new-utils-adapt-method-mode
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: da63ce023589, solution: 2e2b3e31a4ac}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/new-utils-check-response
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: a510f41d252b, solution: a4a197043198}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/new-utils-path-from-module
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: 40fe656694a8, solution: c242ea0f6d27}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/remove-core-cache-utils
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: 4b89dca6cb38, solution: a20d1a262a6a}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/remove-db-models-constants
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: 1f6004a6386c, solution: 0c37eaabefaf}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/rename-file-move-safe
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: a085ad877f34, solution: 47dcb08e52c7}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: django/split-parse-apps-and-model-labels
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 2df4a63155be, task: 3a29cee44d09, solution: 21f1afba7357}
    tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: fastapi/add-log-parameter-generate-option-id-for-path
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 4f0e9bce6c1b, task: 1c2f7fb90be6, solution: 1c07c8759aa8}
    tree: 4f01fed18b96e8ccc58eea277cbc62b555365708
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: fastapi/exception-handlers-to-handlers
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 4f0e9bce6c1b, task: f1d4e700e9d6, solution: 520b98be9aad}
    tree: 4f01fed18b96e8ccc58eea277cbc62b555365708
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: fastapi/get-auth-scheme-param
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 4f0e9bce6c1b, task: ad74314c9867, solution: 6843a1be1769}
    tree: 4f01fed18b96e8ccc58eea277cbc62b555365708
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: fastapi/openapi-get-utils
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 4f0e9bce6c1b, task: db3ec55ed0d0, solution: 09a58355b86b}
    tree: 4f01fed18b96e8ccc58eea277cbc62b555365708
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: fastapi/params-to-param
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 4f0e9bce6c1b, task: 14de7a9bc9d2, solution: 1bdf953ae676}
    tree: 4f01fed18b96e8ccc58eea277cbc62b555365708
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: fastapi/value-is-a-sequence
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 4f0e9bce6c1b, task: e9d588ffb391, solution: 75be18f27517}
    tree: 4f01fed18b96e8ccc58eea277cbc62b555365708
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: flask/add-log-parameter-get-debug-flag
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: d3e25cebd613, task: 4c9d73c5e863, solution: a886f3cf6594}
    tree: de994cef074da81622a34697e41994f63bf7fb45
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: flask/add-log-parameter-get-flashed-messages
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: d3e25cebd613, task: 963a67deb686, solution: 39a61d700cb5}
    tree: de994cef074da81622a34697e41994f63bf7fb45
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: flask/debughelpers-to-helpers.py
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: d3e25cebd613, task: 58fb6f7ce5f8, solution: caa75ea769e9}
    tree: de994cef074da81622a34697e41994f63bf7fb45
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: flask/rename-send-from-directory
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: d3e25cebd613, task: 03c5dfaeac53, solution: 4aade03ca611}
    tree: de994cef074da81622a34697e41994f63bf7fb45
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: flask/render-template-str
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: d3e25cebd613, task: 74f1053c316d, solution: ebbe90d24c7b}
    tree: de994cef074da81622a34697e41994f63bf7fb45
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: flask/stream-template-str
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: d3e25cebd613, task: be2f4f6c9013, solution: ac6178ba04fa}
    tree: de994cef074da81622a34697e41994f63bf7fb45
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: requests/add-log-parameter-get-encoding-from-headers
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 03cab441648f, task: 6de112ab9355, solution: 3e1cd6e0f9f4}
    tree: 4cfbe189d30d1dedefd1d2c0851d6f53eaf94e58
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: requests/add-log-parameter-resolve-proxies
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 03cab441648f, task: d5bc3b700cb5, solution: 13d4f8d19c07}
    tree: 4cfbe189d30d1dedefd1d2c0851d6f53eaf94e58
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: requests/add-log-parameter-select-proxy
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 03cab441648f, task: 775d721b90d8, solution: a0eb33d26e5f}
    tree: 4cfbe189d30d1dedefd1d2c0851d6f53eaf94e58
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: requests/combine-from-key-to-key
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 03cab441648f, task: 0e9dc97ffa81, solution: 4676b184dabc}
    tree: 4cfbe189d30d1dedefd1d2c0851d6f53eaf94e58
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: requests/combine-internal-utils-utils
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 03cab441648f, task: d06b0b85ba34, solution: 8c3b3baa0b2b}
    tree: 4cfbe189d30d1dedefd1d2c0851d6f53eaf94e58
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: requests/move-hooks-sessions
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 03cab441648f, task: 36bb882281d8, solution: cd0bf4fa78d7}
    tree: 4cfbe189d30d1dedefd1d2c0851d6f53eaf94e58
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: requests/new-cookie-utils-class
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 03cab441648f, task: 44ce11e1831d, solution: a5e7f938cf57}
    tree: 4cfbe189d30d1dedefd1d2c0851d6f53eaf94e58
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: requests/rename-lookup-dict-dict-lookup
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 03cab441648f, task: 0c2ccc2e6821, solution: 6c009cdff95f}
    tree: 4cfbe189d30d1dedefd1d2c0851d6f53eaf94e58
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: requests/rename-super-len-complex-len
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 03cab441648f, task: 47f28d206f55, solution: 8fc04bb708d6}
    tree: 4cfbe189d30d1dedefd1d2c0851d6f53eaf94e58
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: requests/split-warnings-exceptions
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 03cab441648f, task: 1f0da2d3683b, solution: e57986586b8b}
    tree: 4cfbe189d30d1dedefd1d2c0851d6f53eaf94e58
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/add-log-parameter-delete-directory
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: e5a22cbec161, solution: 3c4b536b731f}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/add-log-parameter-get-capability-definitions
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: 24f80485c96b, solution: 6ab88a7f2c1e}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/add-log-parameter-recursive-diff
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: b6338be50698, solution: c6c4d8fcc864}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/cant-create
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: dfe45c6cf788, solution: 82adaa9c5312}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/channel-to-transport
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: 5e82cd681f9b, solution: 8fb4e76afa9d}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/ex-pillar-fail
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: 2204f517e1a0, solution: fedf0708751e}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/ex-state-fail
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: b6288427220a, solution: e396c121faea}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/exactly-n-boto-mod
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: f8289440fd19, solution: 6a6b74bda28b}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/get-unavail
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: 7601558b8dc5, solution: 1362cbdc98d0}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/iam-to-aws
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: 9da91d522c99, solution: d7ed8afeee02}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/mksls-to-specific
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: f2225f97741f, solution: 4cf0ebee0b30}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/namecheap-xmlutil
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: 89136b466ad1, solution: 7ad710468d64}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/paged-call-boto-mod
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: 5bf5d4db138d, solution: 876ac327a835}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/pem-fingerprint
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: d2995470e2c9, solution: 314b4867ff0d}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: salt/perm-denied
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c9bed1eb469a, task: a287b22bfd1c, solution: 483fa07731ea}
    tree: 5d26fad2200fc2f5a7892a8cefd804ffc8fbd341
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/add-log-parameter-disconnect-all
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: 6ebb8bf505dd, solution: b7c1343559eb}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/add-log-parameter-job-dir
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: ce1584c73605, solution: 5c036738933e}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/add-log-parameter-xmliter
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: b6831fef2e20, solution: b4cf0dd313ca}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/genspider-functions-to-utils-url
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: 24d35d16be8b, solution: eba8e3c5f6b9}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/new-downloadermiddlewares-utils
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: fcf630bca093, solution: c7f8b220af5b}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/new-spider-utils-in-spiders
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: d8394da31753, solution: 99c2142f44e6}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/new-verify-reactor-class
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: 8befa4ec0332, solution: 13a5f745669c}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/not-supported-exception-to-unsupported
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: d03934c54cdb, solution: dbae627cb50c}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/parameterize-gunzip
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: 82513536383c, solution: f27cf3d05506}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/rename-description-commands
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: 738ef7058eba, solution: 60940d15f2eb}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/rename-engine-status
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: c2e57c6726c8, solution: 957919be7fec}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/rename-processtest-testproc
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: f0a6d52591e1, solution: 4bdbcc2d976d}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: scrapy/sitemap-url-to-url
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e4d99f593c3b, task: 42efd9104e0f, solution: b2ea54fa0ac6}
    tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: tornado/global-objects
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: b7bba0db8111, task: e534a7e67eef, solution: 5cd7dc32b061}
    tree: dcfdc67b41f6f2a55922182ba443179c68bde907
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: tornado/log-utils
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: b7bba0db8111, task: 9bafbd6585a1, solution: d01616838c83}
    tree: dcfdc67b41f6f2a55922182ba443179c68bde907
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: tornado/option-parser-with-pretty-print
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: b7bba0db8111, task: d42752573b07, solution: 079a3b99caa6}
    tree: dcfdc67b41f6f2a55922182ba443179c68bde907
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: tornado/options-utils
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: b7bba0db8111, task: 46d74d69f48b, solution: 9d806d889647}
    tree: dcfdc67b41f6f2a55922182ba443179c68bde907
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: tornado/remove-locale-data
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: b7bba0db8111, task: 3d5a6ecdc50c, solution: 58af1aea7100}
    tree: dcfdc67b41f6f2a55922182ba443179c68bde907
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: tornado/rename-http1connection
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: b7bba0db8111, task: 80b21d47d79a, solution: 756b00d401b9}
    tree: dcfdc67b41f6f2a55922182ba443179c68bde907
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: tornado/rename-to-camel-case
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: b7bba0db8111, task: 02fb9e9568bb, solution: 03da0bff4570}
    tree: dcfdc67b41f6f2a55922182ba443179c68bde907
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: tornado/resolvers-as-separate
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: b7bba0db8111, task: 826e3eff693b, solution: 5ea6fc916619}
    tree: dcfdc67b41f6f2a55922182ba443179c68bde907
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
  - task: tornado/tcpclient-connect-params
    status: controlled
    message: Doing nothing fails, and the reference solution passes.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: b7bba0db8111, task: d2021d887a00, solution: 02505cde42cf}
    tree: dcfdc67b41f6f2a55922182ba443179c68bde907
    metrics: {pytest_suite: "5", python_tests: "2", workspace_changed: "1"}
