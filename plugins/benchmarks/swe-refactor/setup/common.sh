kept=$ASSAY_DEPENDENCIES

# Runs a build. One that fails for the network ends the script with EX_TEMPFAIL.
attempt() {
  if "$@" >"$TMPDIR/build.log" 2>&1; then status=0; else status=$?; fi
  cat "$TMPDIR/build.log"
  if [ $status -gt 128 ] || { [ $status != 0 ] && grep -Eq \
    '^\[(ERROR|FATAL)\].*(Could not transfer|No plugin found for prefix)|> Could not (GET|HEAD|get resource)|No space left on device' "$TMPDIR/build.log"; }; then
    exit 75
  fi
  return $status
}
