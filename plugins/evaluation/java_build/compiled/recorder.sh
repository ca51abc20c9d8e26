# The build is recorded by an extension of Maven's. Without it the build still runs.
rm -rf "$ASSAY_DEPENDENCIES/build"
mkdir -p "$ASSAY_DEPENDENCIES/build" "$recorder/META-INF/sisu"
touch "$recorder/start"
echo 'package assayempty; public class AssayEmpty {}' >"$recorder/AssayEmpty.java"
maven_bin=$(dirname "$(readlink -f "$(command -v mvn)")")
if javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -proc:none -nowarn -cp "$maven_bin/../lib/*" -d "$recorder" \
  "$recorder"/*.java; then
  echo Recorder >"$recorder/META-INF/sisu/javax.inject.Named"
  set -- "$@" "-Dmaven.ext.class.path=$recorder"
else
  echo "assay: the build is not recorded, so each verdict repeats it: the recorder does not compile"
fi
