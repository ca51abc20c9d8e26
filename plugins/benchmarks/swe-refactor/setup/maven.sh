downloads=$ASSAY_DOWNLOADS/maven
mkdir -p "$kept/maven" "$downloads"
export MAVEN_OPTS="-Duser.home=$HOME -XX:TieredStopAtLevel=1 ${MAVEN_OPTS-}"
# The serial collector costs least, but a JVM refuses to be given two.
{ echo "$MAVEN_OPTS"; cat .mvn/jvm.config 2>/dev/null; } | grep -q 'Use.*GC' || MAVEN_OPTS="$MAVEN_OPTS -XX:+UseSerialGC"

# Maven notes where each file came from and what it did not find, and would hold both against a later build.
forget() {
  find "$kept/maven" -type f \( -name _remote.repositories -o -name '*.lastUpdated' -o -name resolver-status.properties \
    -o -name '*.tmp' -o -name '*.part' -o -name '*.lock' \) -delete
}
forget

# The project's earlier downloads are a repository like any other, so this commit gets only what it asks for.
policy='<releases><checksumPolicy>fail</checksumPolicy></releases><snapshots><enabled>false</enabled></snapshots>'
earlier="<id>assay-downloads</id><url>file://$downloads</url>$policy"
cat >"$TMPDIR/settings.xml" <<XML
<settings>
  <mirrors><mirror><id>no-http</id><mirrorOf>external:http:*</mirrorOf><url>http://0.0.0.0/</url><blocked>true</blocked></mirror></mirrors>
  <profiles><profile><id>assay</id>
    <repositories><repository>$earlier</repository></repositories>
    <pluginRepositories><pluginRepository>$earlier</pluginRepository></pluginRepositories>
  </profile></profiles>
  <activeProfiles><activeProfile>assay</activeProfile></activeProfiles>
</settings>
XML
set -- "$@" --batch-mode --no-transfer-progress --global-settings "$TMPDIR/settings.xml" \
  "-Dmaven.repo.local=$kept/maven" -Dmaven.test.failure.ignore=true

# Surefire gets its runner only when it has a test to run. A module's shortest one is enough,
# and the recorder puts an empty class in its place.
few=$(find . -type d \( -path '*/src/test/java' -o -name test ! -path '*/src/*' \) -prune | while read -r tests; do
  find "$tests" \( -name '*Test.java' -o -name '*Tests.java' -o -name '*TestCase.java' \) -printf '%s %f\n' | sort -n | head -n 1
done | sed 's/^[0-9]* //; s/\.java$//' | sort -u | paste -sd, -)
# Evaluation runs tests even if the command skips them.
with_tests() {
  for word; do
    shift
    case $word in -DskipTests | -DskipTests=true) ;; *) set -- "$@" "$word" ;; esac
  done
  attempt "$@"
}
if [ -z "$few" ] || ! with_tests "$@" "-Dtest=$few" -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false; then
  attempt "$@"
fi

forget
cp -Ru "$kept/maven/." "$downloads"
# A range of versions is looked up under the name of a repository, and a mirror's is not known offline.
find "$kept/maven" -name 'maven-metadata-*.xml' ! -name maven-metadata-local.xml | while read -r file; do
  [ -e "${file%/*}/maven-metadata-local.xml" ] || cp "$file" "${file%/*}/maven-metadata-local.xml"
done
