package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/require"
)

// Every home inherits these, so that none reads the machine's AWS files or asks its metadata service.
func init() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			os.Unsetenv(name)
		}
	}
	os.Setenv("AWS_CONFIG_FILE", os.DevNull)
	os.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
}

func TestAContainersRoleOpensTheEvidenceForAssayAndForNoAgent(t *testing.T) {
	c := newCluster(t)
	sts := credentials.STSAssumeRole{
		STSEndpoint: "http://" + c.minio.Address(),
		Options:     credentials.STSAssumeRoleOptions{AccessKey: c.minio.User, SecretKey: c.minio.Password},
	}
	keys, err := sts.RetrieveWithCredContext(nil)
	require.NoError(t, err)
	var asked atomic.Int32
	role := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		_ = json.NewEncoder(w).Encode(map[string]any{
			"AccessKeyId": keys.AccessKeyID, "SecretAccessKey": keys.SecretAccessKey, "Token": keys.SessionToken,
			"Expiration": time.Now().Add(time.Hour),
		})
	}))
	defer role.Close()
	container := []string{
		"HOME=" + t.TempDir(), "AWS_CONTAINER_CREDENTIALS_FULL_URI=" + role.URL,
		"AWS_CONTAINER_AUTHORIZATION_TOKEN=pass",
	}

	h := c.host("")
	for _, withKeys := range []*home{c.home, h} {
		withKeys.env = append(withKeys.env, container...)
		withKeys.ok("storage")
	}
	h.write("plugins/agents/bedrock/plugin.yaml",
		`{apiVersion: 1, version: 1, agent: {command: [env], secrets: [AWS_CONTAINER_AUTHORIZATION_TOKEN]}}`)
	h.ok(toy("--agent", "bedrock", "--stages", quick)...)
	require.Zero(t, asked.Load(), "the embedded store and given keys need no role")

	h.env = slices.DeleteFunc(h.env, func(entry string) bool { return strings.Contains(entry, "_KEY=") })
	trial := h.shell("echo hello", "--stages", quick)
	require.Equal(t, "hello\r\n", h.ok("storage", "mc", "cat", "assay/assay/"+trial.ArtifactPrefix+"terminal.log"))
	require.Regexp(t, `ok +object store +.* in us-east-1, with the container's role`, h.assay("doctor").stdout)
	h.refused("needs the secret AWS_CONTAINER_AUTHORIZATION_TOKEN", toy("--agent", "bedrock")...)
}

func TestABucketWithoutAnEndpointIsNotMadeInTheEmbeddedStore(t *testing.T) {
	h := newHome(t)
	usual := h.env
	named := slices.Concat(usual, []string{"ASSAY_S3_BUCKET=on-aws", "ASSAY_S3_REGION=eu-west-3"})
	h.env = named
	h.refused("ASSAY_S3_ENDPOINT", "storage")

	// One that is there may hold evidence.
	h.env = usual
	h.ok("storage", "mc", "mb", "assay/on-aws")
	h.env = named
	require.Contains(t, h.assay("doctor").stdout, "the bucket on-aws of the embedded store")
}
