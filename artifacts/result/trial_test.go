package result

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANewArtifactReplacesTheOneOfItsName(t *testing.T) {
	var trial Trial
	trial.AddArtifacts()
	require.NotNil(t, trial.Artifacts, "the API promises a list, not null")
	trial.AddArtifacts(Artifact{Name: "b", Size: 1}, Artifact{Name: "a", Size: 1})
	trial.AddArtifacts(Artifact{Name: "b", Size: 2})
	require.Equal(t, []Artifact{{Name: "a", Size: 1}, {Name: "b", Size: 2}}, trial.Artifacts)
}
