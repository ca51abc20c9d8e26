package artifacts

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/require"

	"assay/deploy/loopback"
	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

const region = "eu-west-3"

type object = map[string]any

// cloud is a real MinIO in a region of its own, whose STS trusts an identity provider on loopback.
type cloud struct {
	root     Options
	identity *rsa.PrivateKey
}

func newCloud(t *testing.T) *cloud {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// One document serves for discovery and as the key set.
		_ = json.NewEncoder(w).Encode(object{"jwks_uri": "http://" + r.Host, "keys": []object{{
			"kty": "RSA", "kid": "k", "alg": "RS256", "e": "AQAB", "n": base64.RawURLEncoding.EncodeToString(
				key.N.Bytes()),
		}}})
	}))
	t.Cleanup(provider.Close)
	port, err := loopback.Reserve(0)
	require.NoError(t, err)
	t.Cleanup(func() { port.Close() })
	address := loopback.Address(port.Number)
	root := Options{Endpoint: "http://" + address, Bucket: "evidence", AccessKey: "root", SecretKey: rand.Text()}

	program := tooltest.Get(t, toolchain.MinIO).Bin("minio")
	cmd := exec.Command(program, "server", "--quiet", "--address", address, t.TempDir())
	cmd.Env = []string{
		"HOME=" + t.TempDir(), "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
		"MINIO_ROOT_USER=" + root.AccessKey, "MINIO_ROOT_PASSWORD=" + root.SecretKey, "MINIO_SITE_REGION=" + region,
		"MINIO_IDENTITY_OPENID_CONFIG_URL=" + provider.URL, "MINIO_IDENTITY_OPENID_CLIENT_ID=assay",
	}
	cmd.Stderr = t.Output()
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	c := &cloud{root, key}
	// Its STS is the last part to come up.
	ready := func() bool { _, err := c.assumeRole(""); return err == nil }
	require.Eventually(t, ready, 5*time.Minute, 50*time.Millisecond)
	return c
}

// assumeRole gets temporary keys, which only work with their session token.
func (c *cloud) assumeRole(policy string) (credentials.Value, error) {
	sts := credentials.STSAssumeRole{STSEndpoint: c.root.Endpoint, Options: credentials.STSAssumeRoleOptions{
		AccessKey: c.root.AccessKey, SecretKey: c.root.SecretKey, Location: region, Policy: policy,
	}}
	return sts.RetrieveWithCredContext(nil)
}

func (c *cloud) session(t *testing.T, policy string) credentials.Value {
	keys, err := c.assumeRole(policy)
	require.NoError(t, err)
	return keys
}

func (c *cloud) identityToken(t *testing.T) string {
	part := func(value object) string {
		data, _ := json.Marshal(value)
		return base64.RawURLEncoding.EncodeToString(data)
	}
	text := part(object{"alg": "RS256", "kid": "k"}) + "." +
		part(object{"sub": "pod", "aud": "assay", "policy": "readwrite", "exp": time.Now().Add(time.Hour).Unix()})
	digest := sha256.Sum256([]byte(text))
	signature, err := rsa.SignPKCS1v15(nil, c.identity, crypto.SHA256, digest[:])
	require.NoError(t, err)
	return text + "." + base64.RawURLEncoding.EncodeToString(signature)
}

// machine has no AWS settings, a private HOME, and a metadata service on loopback.
type machine struct {
	home, metadata string
	// role is what the service gives out. Without one it answers 404.
	role     atomic.Pointer[credentials.Value]
	requests atomic.Int32
}

func newMachine(t *testing.T) *machine {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	m := &machine{home: t.TempDir()}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.metadata = server.URL
	t.Setenv("HOME", m.home)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
	t.Setenv("AWS_ENDPOINT_URL_STS", server.URL)
	return m
}

// ServeHTTP is an instance's service, which insists on IMDSv2, and a container's.
func (m *machine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.requests.Add(1)
	switch role := m.role.Load(); {
	case r.Method == http.MethodPut && r.URL.Path == "/latest/api/token":
		_, _ = w.Write([]byte("pass"))
	case r.Header.Get("X-aws-ec2-metadata-token") != "pass" && r.Header.Get("Authorization") != "pass":
		w.WriteHeader(http.StatusUnauthorized)
	case role == nil:
		w.WriteHeader(http.StatusNotFound)
	case path.Base(r.URL.Path) == "security-credentials":
		_, _ = w.Write([]byte("worker"))
	default:
		_ = json.NewEncoder(w).Encode(object{
			"Code": "Success", "AccessKeyId": role.AccessKeyID, "SecretAccessKey": role.SecretAccessKey,
			"Token": role.SessionToken, "Expiration": role.Expiration,
		})
	}
}

func (m *machine) write(t *testing.T, name, content string) string {
	file := path.Join(m.home, name)
	require.NoError(t, os.MkdirAll(path.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}
