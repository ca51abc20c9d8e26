package artifacts

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"assay/plugins/slow"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/require"

	"assay/deploy/loopback"
)

// requireWorks does all that Assay does with a bucket.
func requireWorks(t *testing.T, opts Options) *Store {
	t.Helper()
	ctx := t.Context()
	s, err := Open(ctx, opts)
	require.NoError(t, err)
	stored, err := s.Put(ctx, "runs/r/1/", "a.log", strings.NewReader("kept"))
	require.NoError(t, err)
	require.NoError(t, s.PutStream(ctx, "archives/a/run.zip", io.MultiReader(strings.NewReader("zip")), 3))
	require.NoError(t, s.Copy(ctx, "runs/r/1/", "runs/r/2/", "a.log"))
	size, err := s.Size(ctx, "runs/r/")
	require.NoError(t, err)
	require.EqualValues(t, 8, size)

	file := filepath.Join(t.TempDir(), "a.log")
	require.NoError(t, s.Download(ctx, "runs/r/2/", stored, file))
	_, err = s.Put(ctx, "runs/r/2/", "a.log", strings.NewReader("KEPT"))
	require.NoError(t, err)
	require.ErrorContains(t, s.Download(ctx, "runs/r/2/", stored, file), "was altered in the object store")

	require.NoError(t, s.DeletePrefix(ctx, "runs/r/"))
	_, err = s.Seekable(ctx, "runs/r/2/", "a.log")
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorIs(t, s.Copy(ctx, "runs/r/1/", "runs/r/2/", "a.log"), fs.ErrNotExist)
	_, err = s.Get(ctx, "runs/r/2/", "a.log")
	require.ErrorIs(t, err, fs.ErrNotExist)
	return s
}

func requireRefused(t *testing.T, opts Options, want string) {
	t.Helper()
	_, err := Open(t.Context(), opts)
	require.ErrorContains(t, err, want)
	require.False(t, Away(err), "a server would wait for ever: %v", err)
}

func profile(name string, keys credentials.Value) string {
	return fmt.Sprintf("[%s]\r\naws_access_key_id = %s\r\naws_secret_access_key = %s\r\naws_session_token = %s\r\n",
		name, keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken)
}

func TestAnOutsideStore(t *testing.T) {
	slow.Test(t)
	c := newCloud(t)
	keyless := Options{Endpoint: c.root.Endpoint, Bucket: c.root.Bucket, AWS: os.Getenv}
	with := func(keys credentials.Value) Options {
		o := keyless
		o.AccessKey, o.SecretKey, o.SessionToken = keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken
		return o
	}

	t.Run("is found in its region, unless another is set", func(t *testing.T) {
		for range 2 { // a new bucket, then one that exists
			access, err := requireWorks(t, c.root).Access(t.Context())
			require.NoError(t, err)
			require.Equal(t, region, access.Region)
		}
		wrong := c.root
		wrong.Region = "us-east-2"
		requireRefused(t, wrong, "it is in eu-west-3, but ASSAY_S3_REGION is us-east-2")
	})

	t.Run("needs no rights but those in the manual", func(t *testing.T) {
		m := newMachine(t)
		manual, err := os.ReadFile("../docs/deployment.md")
		require.NoError(t, err)
		_, policy, _ := strings.Cut(string(manual), "```json\n")
		policy, _, _ = strings.Cut(policy, "```")
		require.Contains(t, policy, "s3:ListBucket")
		requireWorks(t, c.root)
		requireWorks(t, with(c.session(t, strings.ReplaceAll(policy, "BUCKET", "evidence"))))

		missing := with(c.session(t, strings.ReplaceAll(policy, "BUCKET", "missing")))
		requireRefused(t, missing, "s3:ListBucket")
		missing.Bucket = "missing"
		requireRefused(t, missing, "it does not exist, and cannot be created")
		require.Zero(t, m.requests.Load(), "keys that are given are the only ones tried")
	})

	for source, setUp := range map[string]func(*testing.T, *machine, credentials.Value){
		"AWS_ACCESS_KEY_ID": func(t *testing.T, _ *machine, keys credentials.Value) {
			t.Setenv("AWS_ACCESS_KEY_ID", keys.AccessKeyID)
			t.Setenv("AWS_SECRET_ACCESS_KEY", keys.SecretAccessKey)
			t.Setenv("AWS_SESSION_TOKEN", keys.SessionToken)
		},
		"the AWS profile default": func(t *testing.T, m *machine, keys credentials.Value) {
			m.write(t, ".aws/credentials", "\ufeff"+profile("default", keys))
		},
		"the AWS profile lab": func(t *testing.T, m *machine, keys credentials.Value) {
			m.write(t, ".aws/config", profile("profile lab", keys))
			t.Setenv("AWS_PROFILE", "lab")
		},
		"the web identity": func(t *testing.T, m *machine, _ credentials.Value) {
			t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", m.write(t, "token", c.identityToken(t)))
			t.Setenv("AWS_ENDPOINT_URL_STS", c.root.Endpoint)
		},
		"the container's role": func(t *testing.T, m *machine, keys credentials.Value) {
			m.role.Store(&keys)
			m.write(t, ".aws/credentials", profile("somebody-else", credentials.Value{}))
			t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", m.metadata+"/v1/credentials")
			t.Setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", m.write(t, "token", "pass"))
		},
		"the instance's role": func(t *testing.T, m *machine, keys credentials.Value) {
			m.role.Store(&keys)
			m.write(t, ".aws/config", "[default]\nregion = us-west-1\n")
		},
	} {
		t.Run("takes credentials from "+source, func(t *testing.T) {
			setUp(t, newMachine(t), c.session(t, ""))
			require.Contains(t, requireWorks(t, keyless).String(), source)
		})
	}

	t.Run("takes a profile that only .env names", func(t *testing.T) {
		file := newMachine(t).write(t, "elsewhere", profile("lab", c.session(t, "")))
		dotenv, opts := map[string]string{"AWS_SHARED_CREDENTIALS_FILE": file, "AWS_PROFILE": "lab"}, keyless
		opts.AWS = func(name string) string { return cmp.Or(os.Getenv(name), dotenv[name]) }
		requireWorks(t, opts)
	})

	t.Run("renews a role's keys", func(t *testing.T) {
		m, old, next := newMachine(t), c.session(t, ""), c.session(t, "")
		old.Expiration = time.Now()
		m.role.Store(&old)
		s := requireWorks(t, keyless)
		m.role.Store(&next)
		require.NoError(t, s.Ping(t.Context()))
		asked := m.requests.Load()
		access, err := s.Access(t.Context())
		require.NoError(t, err)
		require.Equal(t, next.AccessKeyID, access.AccessKey)
		require.Equal(t, asked, m.requests.Load(), "keys are kept while they last")
	})

	t.Run("does not go on as somebody else", func(t *testing.T) {
		for want, setUp := range map[string]func(*testing.T, *machine){
			"both an access key and a secret key": func(t *testing.T, _ *machine) {
				t.Setenv("AWS_ACCESS_KEY_ID", "half")
			},
			"the AWS profile typo": func(t *testing.T, _ *machine) { t.Setenv("AWS_PROFILE", "typo") },
			"the web identity": func(t *testing.T, m *machine) {
				t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", m.home+"/no")
			},
			"aws sso login": func(t *testing.T, m *machine) {
				m.write(t, ".aws/config", "[default]\nsso_role_name = r\nsso_account_id = 1\nsso_start_url = "+
					m.metadata)
			},
			"the AWS profile default has a role_arn": func(t *testing.T, m *machine) {
				m.write(t, ".aws/config", "[default]\nrole_arn = r\ncredential_source = Ec2InstanceMetadata\n")
			},
			"the AWS profile lab has a role_arn": func(t *testing.T, m *machine) {
				m.write(t, ".aws/config", "[profile lab]\nrole_arn = r\nsource_profile = lab\n")
				m.write(t, ".aws/credentials", profile("lab", c.session(t, "")))
				t.Setenv("AWS_PROFILE", "lab")
			},
			"also needs ASSAY_S3_ACCESS_KEY": func(t *testing.T, _ *machine) {
				t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			},
		} {
			t.Run(want, func(t *testing.T) {
				m := newMachine(t)
				m.role.Store(new(c.session(t, "")))
				setUp(t, m)
				requireRefused(t, keyless, want)
				require.Zero(t, m.requests.Load())
			})
		}
	})

	t.Run("is refused on a machine with no role", func(t *testing.T) {
		newMachine(t)
		requireRefused(t, keyless, "also needs ASSAY_S3_ACCESS_KEY")
		closed, err := loopback.Reserve(0)
		require.NoError(t, err)
		defer closed.Close()
		t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://"+loopback.Address(closed.Number))
		requireRefused(t, keyless, "connection refused")
	})
}
