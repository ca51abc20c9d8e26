package swerefactor

import (
	_ "embed" // for the scripts

	javabuild "assay/plugins/evaluation/java_build"
	"assay/plugins/evaluation/java_build/compiled"
	"assay/plugins/sdk"
)

// jdks maps a row's Java version to its pin.
var jdks = map[string]string{
	"8": "openjdk=8.0.472", "11": "openjdk=11.0.30", "17": "openjdk=17.0.18", "21": "openjdk=21.0.10",
}

const (
	mavenPin = "maven=3.9.16"
	// The last Gradle here that runs on all four JDKs. It stands in for a wrapper's own.
	gradlePin = "gradle=8.11.1"
)

var (
	//go:embed setup/common.sh
	commonScript string
	//go:embed setup/maven.sh
	mavenScript string
	//go:embed setup/gradle.sh
	gradleScript string
)

// environment gives the JDK with the build tool, and the setup that gets the
// dependencies of the command.
func environment(jdk string, command javabuild.Command) (sdk.Tool, *sdk.Setup) {
	tool := sdk.Tool{
		Name: "java", Conda: []string{jdks[jdk], mavenPin}, Env: map[string]string{"JAVA_HOME": "${PREFIX}/lib/jvm"},
	}
	if jdk == "8" {
		tool.Env["JAVA_HOME"] = "${PREFIX}"
	}
	script := "set -- " + command.String() + "\n" + commonScript
	if command.Gradle {
		tool.Conda[1] = gradlePin
		return tool, &sdk.Setup{
			Command: script + gradleScript,
			Env: map[string]string{
				"GRADLE_USER_HOME": "${HOME}/.gradle", "GRADLE_RO_DEP_CACHE": "${PREFIX}/gradle/caches",
			},
			UserFiles: []string{
				".gradle/gradle.properties", ".gradle/init.gradle", ".gradle/init.gradle.kts", ".gradle/init.d",
			},
			UserVariables: []string{"GRADLE_OPTS"},
		}
	}
	return tool, &sdk.Setup{
		Command: script + compiled.RecordMaven() + mavenScript,
		Env: map[string]string{
			// Maven writes to the repository in HOME, and finds the rest in its tail.
			"MAVEN_ARGS": "--offline -Dmaven.repo.local.tail=${PREFIX}/maven",
			"MAVEN_OPTS": "-Duser.home=${HOME} -XX:TieredStopAtLevel=1",
		},
		UserFiles:     []string{".m2/settings.xml", ".m2/settings-security.xml"},
		UserVariables: []string{"MAVEN_OPTS"},
	}
}
