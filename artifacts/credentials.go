package artifacts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

const needsCredentials = "an outside object store also needs ASSAY_S3_ACCESS_KEY and ASSAY_S3_SECRET_KEY, " +
	"or else AWS's variables, a profile or a role"

// metadataClient goes through no proxy, which would see the keys, or answer with its own machine's.
var metadataClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 5 * time.Second}

// login is one source of credentials. It renews those that expire.
type login struct {
	*credentials.Credentials
	source string
}

// findLogin takes the first source that is set up, in the order of AWS's own
// tools. If that one fails, so does this. minio-go's Chain would hide the error,
// and go on as somebody else or as nobody.
func (o Options) findLogin(ctx context.Context) (login, error) {
	if o.AccessKey != "" || o.AWS == nil {
		return login{credentials.NewStaticV4(o.AccessKey, o.SecretKey, o.SessionToken), "its keys"}, nil
	}
	try := func(source string, provider credentials.Provider) (login, error) {
		l := login{credentials.New(provider), source}
		keys, err := l.keys(ctx)
		if err == nil && (keys.AccessKeyID == "" || keys.SecretAccessKey == "") {
			err = errNoKeys
		}
		if err != nil {
			return l, fmt.Errorf("get credentials from %s: %w", source, err)
		}
		return l, nil
	}

	if id, secret := o.AWS("AWS_ACCESS_KEY_ID"), o.AWS("AWS_SECRET_ACCESS_KEY"); id+secret != "" {
		return try("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", &credentials.Static{Value: credentials.Value{
			AccessKeyID: id, SecretAccessKey: secret, SessionToken: o.AWS("AWS_SESSION_TOKEN"),
			SignerType: credentials.SignatureV4,
		}})
	}
	profile := o.AWS("AWS_PROFILE")
	if file := o.AWS("AWS_WEB_IDENTITY_TOKEN_FILE"); file != "" && profile == "" {
		role := &credentials.IAM{Endpoint: o.AWS("AWS_ENDPOINT_URL_STS"), Region: o.AWS("AWS_REGION")}
		role.EKSIdentity.TokenFile, role.EKSIdentity.RoleARN = file, o.AWS("AWS_ROLE_ARN")
		role.EKSIdentity.RoleSessionName = o.AWS("AWS_ROLE_SESSION_NAME")
		return try("the web identity", role)
	}
	files := &credentials.FileAWSCredentials{Profile: cmp.Or(profile, "default"), Filename: o.fileFromDotenv()}
	if o.assumesRole(files.Profile) {
		return login{}, fmt.Errorf("the AWS profile %s has a role_arn, which Assay cannot assume; "+
			"give the role's keys in AWS's variables, or by the credential_process of another profile", files.Profile)
	}
	if l, err := try("the AWS profile "+files.Profile, files); profile != "" || !isAbsent(err) {
		return l, err
	}
	role := &credentials.IAM{Client: metadataClient}
	role.Container.CredentialsFullURI = o.AWS("AWS_CONTAINER_CREDENTIALS_FULL_URI")
	role.Container.CredentialsRelativeURI = o.AWS("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")
	if role.Container.CredentialsFullURI+role.Container.CredentialsRelativeURI != "" {
		return try("the container's role", role)
	}
	if strings.EqualFold(o.AWS("AWS_EC2_METADATA_DISABLED"), "true") {
		return login{}, errors.New(needsCredentials)
	}
	role.Endpoint = strings.TrimRight(o.AWS("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "/")
	l, err := try("the instance's role", role)
	if err != nil {
		// Not wrapped, or [Away] would take it for an outage and callers would retry. Most machines have no such
		// service.
		return l, errors.New(needsCredentials + "; " + err.Error())
	}
	return l, nil
}

var errNoKeys = errors.New("it does not give both an access key and a secret key")

// isAbsent reports whether there is no default profile, or one that only holds other settings.
func isAbsent(err error) bool {
	cause := errors.Unwrap(err)
	if cause == nil {
		return false
	}
	// Only minio-go's own, bare error is about the profile's file. A wrapped one is about an SSO token's.
	if file, bare := cause.(*fs.PathError); bare { //nolint:errorlint // see above
		return file.Op == "open" && errors.Is(file, fs.ErrNotExist)
	}
	return errors.Is(cause, errNoKeys) ||
		slices.Contains([]string{`section "default" does not exist`, "$HOME is not defined"}, cause.Error())
}

// assumesRole finds what minio-go passes over. It would go on with the keys that should only ask for the role.
func (o Options) assumesRole(profile string) bool {
	folder := filepath.Join(os.Getenv("HOME"), ".aws")
	files, err := ini.LooseLoad(cmp.Or(o.AWS("AWS_CONFIG_FILE"), filepath.Join(folder, "config")),
		cmp.Or(o.AWS("AWS_SHARED_CREDENTIALS_FILE"), filepath.Join(folder, "credentials")))
	// Reading the profile reports a file that is broken.
	return err == nil &&
		(files.Section(profile).HasKey("role_arn") || files.Section("profile "+profile).HasKey("role_arn"))
}

// fileFromDotenv is a shared file that minio-go would miss, since it reads only the process's variables.
func (o Options) fileFromDotenv() string {
	for _, name := range []string{"AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"} {
		if os.Getenv(name) == "" && o.AWS(name) != "" {
			return o.AWS(name)
		}
	}
	return ""
}

func (l login) keys(ctx context.Context) (credentials.Value, error) {
	return l.GetWithContext(&credentials.CredContext{Client: http.DefaultClient, Context: ctx})
}

// Access returns what another client needs to open the bucket now. A role's keys expire.
func (s *Store) Access(ctx context.Context) (Options, error) {
	keys, err := s.login.keys(ctx)
	return Options{
		Endpoint: s.client.EndpointURL().String(), Bucket: s.bucket, Region: s.region,
		AccessKey: keys.AccessKeyID, SecretKey: keys.SecretAccessKey, SessionToken: keys.SessionToken,
	}, err
}

// String names the bucket, its region and the source of the credentials.
func (s *Store) String() string {
	if s.embedded {
		return "the bucket " + s.bucket + " of the embedded store"
	}
	return fmt.Sprintf("the bucket %s in %s, with %s", s.bucket, s.region, s.login.source)
}
