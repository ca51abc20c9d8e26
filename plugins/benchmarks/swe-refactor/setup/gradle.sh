export GRADLE_USER_HOME="$HOME/.gradle"
mkdir -p "$GRADLE_USER_HOME/caches"
# Only downloads are kept. The other caches are this machine's, or hold the project's compiled code.
for folder in caches/modules-2 wrapper jdks; do
  mkdir -p "$kept/gradle/$folder"
  ln -s "$kept/gradle/$folder" "$GRADLE_USER_HOME/$folder"
done
rm -rf "$kept/home" "$kept"/gradle/wrapper/dists/*/*/stand-in

# A wrapper that cannot download leaves its lock file, which says where it will look.
if [ "${1##*/}" = gradlew ]; then
  for marker in "$kept"/gradle/wrapper/dists/*/*/*.ok; do
    [ -n "$(find "${marker%/*}" -mindepth 1 -maxdepth 1 -type d 2>/dev/null)" ] || rm -f "$marker"
  done
  if ! "$1" --version; then
    for lock in "$kept"/gradle/wrapper/dists/*/*/*.lck; do
      [ -e "$lock" ]
      launcher=$(find "${JAVA_HOME%/lib/jvm}" -name 'gradle-launcher-*.jar' | head -n 1)
      cp -RL "${launcher%/lib/*}" "${lock%/*}/stand-in"
      touch "${lock%.lck}.ok"
      wanted=${lock##*/}
      echo "assay: ${wanted%.lck} could not be downloaded, so the environment's Gradle stands in for it"
    done
  fi
fi

cat >"$TMPDIR/setup.gradle" <<'GROOVY'
gradle.projectsEvaluated {
  gradle.rootProject.allprojects { tasks.withType(Test).configureEach { it.ignoreFailures = true } }
}
GROOVY
attempt "$@" --no-daemon --continue --console=plain --init-script "$TMPDIR/setup.gradle"

# The daemon is still writing when its client exits.
for log in "$GRADLE_USER_HOME"/daemon/*/daemon-*.out.log; do
  pid=${log##*/daemon-}
  timeout 120 tail --pid="${pid%.out.log}" -f /dev/null 2>/dev/null || true
done
find "$kept/gradle" -type f \( -name '*.lock' -o -name '*.lck' -o -name '*.part' -o -name gc.properties \) -delete

home=$kept/home/.gradle
mkdir -p "$home/init.d"
echo 'gradle.startParameter.offline = true' >"$home/init.d/offline.gradle"
echo "org.gradle.java.installations.paths=$(find "$kept/gradle/jdks" -path '*/bin/javac' | sed 's,/bin/javac$,,' | paste -sd, -)" >"$home/gradle.properties"
# The wrapper writes beside a distribution, so each sandbox has that folder of its own.
cd "$kept/gradle"
for marker in wrapper/dists/*/*/*.ok; do
  [ -e "$marker" ] || continue
  mkdir -p "$home/${marker%/*}"
  touch "$home/$marker"
  find "${marker%/*}" -mindepth 1 -maxdepth 1 -type d -exec ln -s "$kept/gradle/{}" "$home/{}" \;
done
