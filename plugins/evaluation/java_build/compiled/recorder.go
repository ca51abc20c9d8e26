package compiled

import _ "embed" // for the recorder

var (
	//go:embed Recorder.java
	recorderSource string
	//go:embed recorder.sh
	recorderScript string
)

// RecordMaven is a part of a setup command. It adds to the call of Maven in "$@" what makes that keep a record.
// A change to its text makes every repository's setup run again.
func RecordMaven() string {
	return "recorder=$TMPDIR/recorder\nmkdir -p \"$recorder\"\ncat >\"$recorder/Recorder.java\" <<'JAVA'\n" +
		recorderSource + "JAVA\n" + recorderScript
}
