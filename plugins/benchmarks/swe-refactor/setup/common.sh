kept=$ASSAY_DEPENDENCIES

# Prints why a build failed: Maven's or Gradle's own account of it. Earlier errors may be those of tests that were
# allowed to fail. Gradle's account leaves out what the compiler said.
failure() {
  awk '
    /^\[INFO\] BUILD FAILURE/ { n = 0; help = 0 }
    /^\[ERROR\] *(-> \[Help|To see the full stack trace)/ { help = 1 }
    /^\* (What went wrong|Try):/ { gradle = ($2 == "What"); next }
    /\.java:[0-9]+: error: / && compiler == "" { compiler = $0 }
    gradle && /Compilation failed/ && compiler != "" { $0 = compiler }
    gradle || (!help && /^\[(ERROR|FATAL)\]/) {
      gsub(/^(\[(ERROR|FATAL)\]|[ \t>])+|( -> \[Help [0-9]+\])?[ \t\r]*$/, "")
      if ($0 != "") said[n++] = $0
    }
    END { for (i = 0; i < n; i++) print said[i] }' "$1"
}

# Tells a repository that gave no answer from one that lacks the artifact. In doubt it is the network.
unreachable() {
  # Maven itself refuses a repository over plain HTTP, on any network.
  failure "$1" | sed -E 's/Could not transfer [a-z]+ [^ ]+ from.to [^ ]+ [^ ]+ Blocked mirror//g' | grep -Eq \
    -e 'Could not transfer|failed to transfer|Could not (GET|HEAD|get resource)' \
    -e 'UnknownHost|Unknown host|Connection (refused|reset)|([Cc]onnect|[Cc]onnection|[Rr]ead) timed out' \
    -e 'was not found in any of the following sources' && return # Gradle says that of an unreachable plugin too
  # Where Maven looks for a version or a prefix, it only warns of a repository that gave no answer.
  failure "$1" | grep -Eq 'No plugin found for prefix|No versions (available|matched)|resolving version' &&
    grep -E '^\[WARNING\].*(Could not|[Ff]ailed to) transfer' "$1" | grep -qv 'Blocked mirror'
}

# Runs a build. One that fails for the network or the machine ends the script with EX_TEMPFAIL.
attempt() {
  if "$@" >"$TMPDIR/build.log" 2>&1; then status=0; else status=$?; fi
  cat "$TMPDIR/build.log"
  [ $status != 0 ] || return 0
  printf '\nassay error: %s\n' "$(failure "$TMPDIR/build.log" | head -n 4 | paste -sd' ' -)"
  if [ $status -gt 128 ] || unreachable "$TMPDIR/build.log" ||
    grep -Eq 'No space left on device|insufficient memory for the Java Runtime' "$TMPDIR/build.log"; then
    exit 75
  fi
  return $status
}
