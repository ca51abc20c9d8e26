package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

// The validator needs only pydantic, of Harbor's many dependencies.
var pydantic = toolchain.Spec{
	Name: "pydantic", Conda: []string{"python=3.12.15", "pip=26.2.1"}, PyPI: []string{"pydantic==2.14.4"},
}

// checkATIF has Harbor's own validator read a trajectory.
func checkATIF(t *testing.T, trajectory string, steps, promptTokens int) {
	const script = `import json, sys
from harbor.utils.trajectory_validator import TrajectoryValidator
data, validator = json.load(sys.stdin), TrajectoryValidator()
assert validator.validate(data), validator.get_errors()
assert not validator.validate({**data, "steps": data["steps"][1:]}), "the validator accepts anything"
print(data["schema_version"], len(data["steps"]), data["final_metrics"]["total_prompt_tokens"])`
	python, dir := tooltest.Get(t, pydantic).Bin("python"), t.TempDir()
	out, err := exec.Command(python, "-I", "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile",
		"--target", dir, "harbor==0.26.0").CombinedOutput()
	require.NoError(t, err, "%s", out)
	cmd := exec.Command(python, "-s", "-c", script)
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(trajectory)
	out, err = cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Equal(t, fmt.Sprintln("ATIF-v1.8", steps, promptTokens), string(out))
}
