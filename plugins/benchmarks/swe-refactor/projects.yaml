# The benchmark's projects. Rows hold no address, and those of the per-project files no command either.
#
#   command       The one in the release's top-level file.
#   packages      The starts of its class names. Where they lie inside another project's, it comes first.
#   mavenOptions  What every call of Maven needs besides. A word has no spaces.
#   env           Variables for every build.
#   built         The tasks' commits whose parent was provisioned, by JDK.
#   untried       Why others were not: the first cause that names the commit, or that names none.
#
# A change to built or untried keeps what is provisioned and audited.

- name: checkstyle
  address: https://github.com/checkstyle/checkstyle.git
  command: >-
    mvn clean package -Drat.skip=true -Dmaven.javadoc.skip=true
    -Dtest='!TestMessageReporter,!XpathRegressionTest,!XdocsPagesTest'
  packages: [com.puppycrawl., org.checkstyle., com.google.checkstyle.]
  built:
    "8": ["3c2249b2", "a42a3e17", "4d5c877f", "e2c6e148", "7a9913aa", "ebfc50d2"]
    "11": ["bfb3e5f5"]

- name: commons-io
  address: https://github.com/apache/commons-io.git
  command: >-
    mvn clean package -Drat.skip=true -Dmaven.javadoc.skip=true
    -Dtest='!FileUtilsDeleteDirectoryLinuxTestCase,!ObservableInputStreamTest'
  packages: [org.apache.commons.io.]
  built:
    "11": ["0fe519be", "8a786abb"]
    "17": ["e95c77c4", "010299c2", "cb6f3aab", "7ecca22f", "150ba4af", "d6e836d4", "f448f97a"]

- name: commons-lang
  address: https://github.com/apache/commons-lang.git
  command: mvn clean package -Drat.skip=true -Dmaven.javadoc.skip=true
  packages: [org.apache.commons.lang]
  built:
    "11": ["5d146cd0", "426ebb13", "c95ee37d"]

- name: gson
  address: https://github.com/google/gson.git
  command: mvn -U clean package -Drat.skip=true -Dmaven.javadoc.skip=true
  packages: [com.google.gson.]

- name: guava
  address: https://github.com/google/guava.git
  command: mvn -U clean package -Drat.skip=true -Dmaven.javadoc.skip=true -DskipTests -pl '!guava-gwt' -am
  packages: [com.google.common.]

- name: hertzbeat
  address: https://github.com/apache/hertzbeat.git
  command: mvn -U clean package -Drat.skip=true -Dmaven.javadoc.skip=true
  packages: [org.apache.hertzbeat., org.dromara.hertzbeat., com.usthe.]

- name: hibernate-search
  address: https://github.com/hibernate/hibernate-search.git
  command: mvn clean package -Drat.skip=true -Dmaven.javadoc.skip=true
  packages: [org.hibernate.search.]

- name: hibernate-orm
  address: https://github.com/hibernate/hibernate-orm.git
  command: ./gradlew clean build
  packages: [org.hibernate.]
  untried:
    - cause: its build was started, but not run to its end

- name: jadx
  address: https://github.com/skylot/jadx.git
  command: ./gradlew clean build -x spotlessJavaCheck -x spotlessMisc -x checkstyleMain -x checkstyleTest
  packages: [jadx.]

- name: javaparser
  address: https://github.com/javaparser/javaparser.git
  command: mvn clean package -Drat.skip=true -Dmaven.javadoc.skip=true
  packages: [com.github.javaparser.]
  built:
    "8": ["da630231", "a73aba7b"]
    "11": ["627b5630"]
    "17": ["9e55bc54"]

- name: junit5
  address: https://github.com/junit-team/junit5.git
  command: ./gradlew clean build
  packages: [org.junit.jupiter., org.junit.platform., org.junit.vintage.]

- name: junit4
  address: https://github.com/junit-team/junit4.git
  command: mvn clean package -Drat.skip=true -Dmaven.javadoc.skip=true
  packages: [org.junit., junit.]
  built:
    "8": ["2adef6f3", "37a8aaba", "c4c8ebd0", "1bf8438b", "aad22b88", "627b85ab"]
    "11": ["d9861ecd", "610155b8"]
    "17": ["2db63942", "6ba9c4dc"]

- name: mockito
  address: https://github.com/mockito/mockito.git
  command: ./gradlew clean build
  packages: [org.mockito]
  untried:
    - cause: its plugin shipkit-changelog 1.2.0 could not be downloaded when it was tried

- name: pmd
  address: https://github.com/pmd/pmd.git
  command: >-
    mvn clean package -Drat.skip=true -Dmaven.javadoc.skip=true
    -Dtest='!FileUtilsTest,!FileUtilsCleanSymlinksTest,!FileUtilsCleanDirectoryTest,!FileDeleteStrategyTest,!PathUtilsDeleteDirectoryTest,!PathUtilsDeleteFileTest,!PathUtilsDeleteTest'
  packages: [net.sourceforge.pmd.]
  built:
    "8": ["18f393da"]
  untried:
    - cause: only its commits of 2015 were built, and later ones have many more modules

- name: shardingsphere-elasticjob
  address: https://github.com/apache/shardingsphere-elasticjob.git
  command: >-
    mvn clean package -Dcheckstyle.skip=true -Djacoco.skip=false -Drat.skip=true -Dmaven.javadoc.skip=true
    -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false
  packages: [org.apache.shardingsphere.]

- name: shenyu
  address: https://github.com/apache/shenyu.git
  command: >-
    mvn clean package -Djacoco.skip=false -Drat.skip=true -Dmaven.javadoc.skip=true
    -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false -Dtest='!AiResponseTransformerPluginTest'
  packages: [org.apache.shenyu.]

- name: shiro
  address: https://github.com/apache/shiro.git
  command: >-
    mvn clean package -Dcheckstyle.skip=true -Djacoco.skip=false -Drat.skip=true -Dmaven.javadoc.skip=true
    -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false
    -Dtest='!WebAppContainerIntegrationIT,!ContainerIntegrationIT,!OpenLibertyIT'
  packages: [org.apache.shiro.]

- name: zxing
  address: https://github.com/zxing/zxing.git
  command: mvn -U clean package -Drat.skip=true -Dmaven.javadoc.skip=true
  packages: [com.google.zxing.]
