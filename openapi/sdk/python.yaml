project_name_override: assay-client
package_name_override: assay_client
package_version_override: 1.0.0
content_type_overrides:
  application/zip: application/octet-stream
  # To the generator these are text, so that it does not try to parse them.
  text/event-stream: text/plain
  text/csv: text/plain
