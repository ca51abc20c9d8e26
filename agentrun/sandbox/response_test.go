package sandbox

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

func TestAnAnswerMustHaveWhatItsOperationNeeds(t *testing.T) {
	for _, c := range []struct {
		op           sdk.Op
		fields, want string
	}{
		{sdk.OpTasks, `"tasks":[]`, "lacks taskSet"},
		{sdk.OpLaunch, `"launch":{"command":[]}`, "lacks launch.command"},
		{sdk.OpPlan, `"verdict":{"passed":true}`, "lacks plan"},
		{sdk.OpTest, `"suite":{"built":true}`, "lacks suite.built or suite.complete"},
		{sdk.OpTest, `"suite":{"built":true,"complete":true,"tests":{"t":"ok"}}`, `test "t" has the outcome "ok"`},
		{sdk.OpTest, `"suite":{"built":false,"complete":false,"tests":{"t":"failed"}}`, ""},
		{sdk.OpEvaluate, `"verdict":{"passed":false}`, ""},
	} {
		_, err := parseResponse([]byte(`{"protocol":1,`+c.fields+`}`), c.op)
		if c.want == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, c.want)
		}
	}
}
