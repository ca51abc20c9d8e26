package javabuild

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/suite"
)

// gradleInit lets the build go on after a failed test, narrows it to some classes,
// and notes each task's class path. A task gets the planted test only once it
// starts, so one with no tests of its own is still passed over.
const gradleInit = `def only = [%s]
def planted = '%s'
def scratch = initscript.sourceFile.parentFile
gradle.projectsEvaluated {
  gradle.rootProject.allprojects { project ->
    tasks.withType(Test).configureEach { test ->
      test.ignoreFailures = true
      test.failFast = false
      if (!only.isEmpty()) {
        test.filter.failOnNoMatchingTests = false
        only.each { test.filter.includeTestsMatching(it) }
      }
      def own = new File(scratch, 'task-' + UUID.randomUUID())
      def source = new File(scratch, 'planted.class')
      def target = planted ? new File(own, 'classes/' + planted) : null
      if (target != null && test.testClassesDirs != null && test.classpath != null) {
        test.testClassesDirs += project.files(new File(own, 'classes'))
        test.classpath += project.files(new File(own, 'classes'))
      }
      test.doFirst { task ->
        own.mkdirs()
        new File(own, 'classpath').setText(task.classpath.asPath, 'UTF-8')
        if (target != null) {
          target.parentFile.mkdirs()
          target.setBytes(source.getBytes())
        }
      }
    }
  }
}
`

// gradleArguments are like [Command.mavenArguments]. They need some files in the folder scratch.
func (c Command) gradleArguments(classes []string, p planted, scratch string) (words []string, err error) {
	var quoted []string
	for _, class := range classes {
		quoted = append(quoted, "'"+class+"'")
	}
	var name string
	if p.class != "" {
		var content []byte
		name, content = p.file()
		err = os.WriteFile(filepath.Join(scratch, "planted.class"), content, 0o644)
	}
	script := filepath.Join(scratch, "assay.gradle")
	err = errors.Join(err, os.WriteFile(script, fmt.Appendf(nil, gradleInit, strings.Join(quoted, ", "), name), 0o644))
	return append(slices.Clone(c.Words), "--offline", "--no-daemon", "--continue", "--console=plain",
		"--init-script", script), err
}

// gradleClassPaths returns those that the script noted.
func gradleClassPaths(scratch string) (all []string) {
	tasks, _ := os.ReadDir(scratch) // then there are none
	for _, task := range tasks {
		if text := suite.ReadCode(scratch, task.Name()+"/classpath"); text != nil {
			all = append(all, string(text))
		}
	}
	return all
}
