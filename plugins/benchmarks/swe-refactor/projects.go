package swerefactor

import (
	"slices"
	"strings"
)

// project is one of the benchmark's 18. Rows hold no address, and those of the
// per-project files no command either.
type project struct {
	name, path, command string
	// packages are the starts of its class names.
	packages []string
}

func (p project) address() string { return "https://github.com/" + p.path + ".git" }

const (
	unchecked    = " -Drat.skip=true -Dmaven.javadoc.skip=true"
	maven        = "mvn clean package" + unchecked
	mavenUpdated = "mvn -U clean package" + unchecked
	// mavenCovered lets a module have no test that is selected.
	mavenCovered = " -Djacoco.skip=false" + unchecked + " -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"
	gradle       = "./gradlew clean build"
)

// The commands are those of the release's top-level file. Where one project's
// packages lie inside another's, it comes first.
var projects = []project{
	{
		"checkstyle", "checkstyle/checkstyle", maven + " -Dtest='!TestMessageReporter,!XpathRegressionTest," +
			"!XdocsPagesTest'", []string{"com.puppycrawl.", "org.checkstyle.", "com.google.checkstyle."},
	},
	{
		"commons-io", "apache/commons-io",
		maven + " -Dtest='!FileUtilsDeleteDirectoryLinuxTestCase,!ObservableInputStreamTest'",
		[]string{"org.apache.commons.io."},
	},
	{"commons-lang", "apache/commons-lang", maven, []string{"org.apache.commons.lang"}},
	{"gson", "google/gson", mavenUpdated, []string{"com.google.gson."}},
	{"guava", "google/guava", mavenUpdated + " -DskipTests -pl '!guava-gwt' -am", []string{"com.google.common."}},
	{
		"hertzbeat", "apache/hertzbeat", mavenUpdated,
		[]string{"org.apache.hertzbeat.", "org.dromara.hertzbeat.", "com.usthe."},
	},
	{"hibernate-search", "hibernate/hibernate-search", maven, []string{"org.hibernate.search."}},
	{"hibernate-orm", "hibernate/hibernate-orm", gradle, []string{"org.hibernate."}},
	{
		"jadx", "skylot/jadx", gradle + " -x spotlessJavaCheck -x spotlessMisc -x checkstyleMain -x checkstyleTest",
		[]string{"jadx."},
	},
	{"javaparser", "javaparser/javaparser", maven, []string{"com.github.javaparser."}},
	{
		"junit5", "junit-team/junit5", gradle,
		[]string{"org.junit.jupiter.", "org.junit.platform.", "org.junit.vintage."},
	},
	{"junit4", "junit-team/junit4", maven, []string{"org.junit.", "junit."}},
	{"mockito", "mockito/mockito", gradle, []string{"org.mockito"}},
	{"pmd", "pmd/pmd", maven +
		" -Dtest='!FileUtilsTest,!FileUtilsCleanSymlinksTest,!FileUtilsCleanDirectoryTest,!FileDeleteStrategyTest," +
		"!PathUtilsDeleteDirectoryTest,!PathUtilsDeleteFileTest,!PathUtilsDeleteTest'",
		[]string{"net.sourceforge.pmd."}},
	{
		"shardingsphere-elasticjob", "apache/shardingsphere-elasticjob",
		"mvn clean package -Dcheckstyle.skip=true" + mavenCovered, []string{"org.apache.shardingsphere."},
	},
	{
		"shenyu", "apache/shenyu", "mvn clean package" + mavenCovered + " -Dtest='!AiResponseTransformerPluginTest'",
		[]string{"org.apache.shenyu."},
	},
	{
		"shiro", "apache/shiro", "mvn clean package -Dcheckstyle.skip=true" + mavenCovered +
			" -Dtest='!WebAppContainerIntegrationIT,!ContainerIntegrationIT,!OpenLibertyIT'",
		[]string{"org.apache.shiro."},
	},
	{"zxing", "zxing/zxing", mavenUpdated, []string{"com.google.zxing."}},
}

func findProject(matches func(project) bool) (project, bool) {
	if i := slices.IndexFunc(projects, matches); i >= 0 {
		return projects[i], true
	}
	return project{}, false
}

func (p project) declares(class string) bool {
	return slices.ContainsFunc(p.packages, func(start string) bool { return strings.HasPrefix(class, start) })
}
