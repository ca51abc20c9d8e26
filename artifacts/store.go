// Package artifacts keeps a run's evidence as plain files in an S3 bucket.
package artifacts

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"assay/artifacts/result"
)

// DefaultBucket is the bucket unless another is named.
const DefaultBucket = "assay"

// Options locate a bucket.
type Options struct {
	// Endpoint is a URL. A bare host means https.
	Endpoint string `json:"endpoint"`
	Bucket   string `json:"bucket"`
	// Region, if empty, is the endpoint's or the bucket's own.
	Region       string `json:"region"`
	AccessKey    string `json:"accessKey"`
	SecretKey    string `json:"secretKey"`
	SessionToken string `json:"sessionToken,omitempty"`
	// AWS looks up AWS's variables. If it is set and there are no keys, credentials are sought where AWS's tools do.
	AWS func(name string) string `json:"-"`
	// Embedded says that the store is Assay's own, because no endpoint was given.
	Embedded bool `json:"-"`
}

// URL parses the endpoint.
func (o Options) URL() (*url.URL, error) {
	raw := o.Endpoint
	if !strings.Contains(raw, "://") {
		raw = "https://" + raw
	}
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") || strings.Trim(u.Path, "/") != "" {
		return nil, fmt.Errorf("the S3 endpoint %q is not of the form https://host[:port]", o.Endpoint)
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host}, nil
}

// Store is one bucket.
type Store struct {
	client         *minio.Client
	login          login
	bucket, region string
	embedded       bool
}

// Open connects to the bucket, and creates it if it is missing.
func Open(ctx context.Context, opts Options) (*Store, error) {
	u, err := opts.URL()
	if err != nil {
		return nil, err
	}
	s := &Store{bucket: opts.Bucket, embedded: opts.Embedded}
	if s.login, err = opts.findLogin(ctx); err != nil {
		return nil, err
	}
	err = s.connect(ctx, u, cmp.Or(opts.Region, s3utils.GetRegionFromURL(*u), "us-east-1"))
	// The refusal names the right region. Asking for it would take one more permission.
	if actual := minio.ToErrorResponse(err).Region; actual != "" && actual != s.region {
		if opts.Region != "" {
			return nil, fmt.Errorf("open bucket %s at %s: it is in %s, but ASSAY_S3_REGION is %s: %w",
				opts.Bucket, u, actual, opts.Region, err)
		}
		err = s.connect(ctx, u, actual)
	}
	// AWS's own tools need no endpoint, so this is most likely a bucket there, and the evidence would never reach it.
	if errors.Is(err, fs.ErrNotExist) && s.embedded && s.bucket != DefaultBucket {
		return nil, fmt.Errorf("ASSAY_S3_BUCKET is %s, but no store is named: set ASSAY_S3_ENDPOINT, "+
			"such as s3.eu-west-3.amazonaws.com, or unset ASSAY_S3_BUCKET to use the embedded store", s.bucket)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = s.create(ctx)
	} else if minio.ToErrorResponse(err).Code == minio.AccessDenied {
		err = fmt.Errorf("listing its objects (s3:ListBucket) is needed to measure and delete runs: %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("open bucket %s at %s with %s: %w", opts.Bucket, u, s.login.source, err)
	}
	return s, nil
}

func (s *Store) connect(ctx context.Context, u *url.URL, region string) (err error) {
	s.region = region
	options := &minio.Options{Creds: s.login.Credentials, Secure: u.Scheme == "https", Region: region}
	if s.client, err = minio.New(u.Host, options); err != nil {
		return err
	}
	return s.Ping(ctx)
}

func (s *Store) create(ctx context.Context) error {
	err := s.client.MakeBucket(ctx, s.bucket, minio.MakeBucketOptions{Region: s.region})
	if err != nil && s.Ping(ctx) != nil { // or else another process made it first
		return fmt.Errorf("it does not exist, and cannot be created: %w", err)
	}
	return nil
}

// Ping checks that the bucket can be reached. It lists a prefix that is empty:
// unlike HEAD, that gets an error with a cause, and passes a policy for runs/* alone.
func (s *Store) Ping(ctx context.Context) error {
	empty := minio.ListObjectsOptions{Prefix: RunPrefix("ping"), MaxKeys: 1}
	for object := range s.client.ListObjectsIter(ctx, s.bucket, empty) {
		if minio.ToErrorResponse(object.Err).Code == minio.NoSuchBucket {
			return fmt.Errorf("bucket %s: %w", s.bucket, fs.ErrNotExist)
		}
		return object.Err
	}
	return ctx.Err()
}

// RunPrefix is where all of a run's objects are.
func RunPrefix(runID string) string { return "runs/" + runID + "/" }

// ArchivePrefix is where a ZIP file that was built is kept.
func ArchivePrefix(archiveID string) string { return "archives/" + archiveID + "/" }

// TryPrefix is where one try of one trial keeps its objects.
func TryPrefix(runID, taskKey string, repeat, try int) string {
	return fmt.Sprintf("%s%s/%d/try-%d/", RunPrefix(runID), taskKey, repeat, try)
}

// ContentType is the media type of an artifact. None is a type that a browser
// would run, since agents write these files.
func ContentType(name string) string {
	switch path.Ext(name) {
	case ".json":
		return "application/json"
	case ".md", ".log", ".patch", ".jsonl", ".timing":
		return "text/plain; charset=utf-8"
	}
	return "application/octet-stream"
}

// Put uploads one artifact. It reads content twice and holds none of it in memory.
func (s *Store) Put(ctx context.Context, prefix, name string, content io.ReadSeeker) (result.Artifact, error) {
	hash := sha256.New()
	size, err := io.Copy(hash, content)
	if err == nil {
		_, err = content.Seek(0, io.SeekStart)
	}
	if err == nil {
		_, err = s.client.PutObject(ctx, s.bucket, prefix+name, content,
			size, minio.PutObjectOptions{ContentType: ContentType(name)})
	}
	if err != nil {
		return result.Artifact{}, fmt.Errorf("upload %s: %w", name, err)
	}
	return result.Artifact{Name: name, Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, nil
}

// PutStream uploads content of a known size that can be read only once. It
// holds one part of it in memory, of the least size that S3 takes.
func (s *Store) PutStream(ctx context.Context, key string, content io.Reader, size int64) error {
	opts := minio.PutObjectOptions{ContentType: ContentType(key), PartSize: 5 << 20}
	if _, err := s.client.PutObject(ctx, s.bucket, key, content, size, opts); err != nil {
		return fmt.Errorf("upload: %w", err)
	}
	return nil
}

// Size adds up the objects under prefix.
func (s *Store) Size(ctx context.Context, prefix string) (size int64, err error) {
	for object := range s.client.ListObjectsIter(ctx, s.bucket,
		minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if object.Err != nil {
			return 0, fmt.Errorf("list %s: %w", prefix, object.Err)
		}
		size += object.Size
	}
	return size, ctx.Err()
}

// Get opens an artifact. If it is gone, the error wraps [fs.ErrNotExist].
func (s *Store) Get(ctx context.Context, prefix, name string) (io.ReadCloser, error) {
	body, _, _, err := minio.Core{Client: s.client}.GetObject(ctx, s.bucket, prefix+name, minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, fmt.Errorf("download %s: %w", name, err)
	}
	return body, nil
}

// Seekable opens an artifact for reading parts of it. If it is gone, the error wraps [fs.ErrNotExist].
func (s *Store) Seekable(ctx context.Context, prefix, name string) (io.ReadSeekCloser, error) {
	object, err := s.client.GetObject(ctx, s.bucket, prefix+name, minio.GetObjectOptions{})
	if err != nil {
		return nil, fmt.Errorf("download %s: %w", name, err)
	}
	if _, err = object.Stat(); err == nil {
		return object, nil
	} else if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	}
	object.Close()
	return nil, fmt.Errorf("download %s: %w", name, err)
}

// Download copies an artifact to a file, and checks it against its hash.
func (s *Store) Download(ctx context.Context, prefix string, a result.Artifact, file string) error {
	body, err := s.Get(ctx, prefix, a.Name)
	if err != nil {
		return err
	}
	defer body.Close()
	f, err := os.Create(file)
	if err != nil {
		return err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(f, hash), body)
	if err := errors.Join(err, f.Close()); err != nil {
		return fmt.Errorf("download %s: %w", a.Name, err)
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != a.SHA256 {
		return fmt.Errorf("%s was altered in the object store: its SHA-256 is %s, not %s", a.Name, got, a.SHA256)
	}
	return nil
}

// DeletePrefix removes every object under prefix.
func (s *Store) DeletePrefix(ctx context.Context, prefix string) error {
	var failure error
	objects := func(yield func(minio.ObjectInfo) bool) {
		for object := range s.client.ListObjectsIter(ctx, s.bucket,
			minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
			if object.Err != nil {
				failure = object.Err
				return
			}
			if !yield(object) {
				return
			}
		}
	}
	results, err := s.client.RemoveObjectsWithIter(ctx, s.bucket, objects, minio.RemoveObjectsOptions{})
	if err != nil {
		return fmt.Errorf("delete %s: %w", prefix, err)
	}
	for r := range results {
		if r.Err != nil {
			return fmt.Errorf("delete %s: %w", r.ObjectName, r.Err)
		}
	}
	if failure != nil {
		return fmt.Errorf("list %s: %w", prefix, failure)
	}
	return ctx.Err()
}

// Copy copies an artifact from one prefix to another, inside the bucket. If it
// is gone, the error wraps [fs.ErrNotExist].
func (s *Store) Copy(ctx context.Context, from, to, name string) error {
	_, err := s.client.CopyObject(ctx,
		minio.CopyDestOptions{Bucket: s.bucket, Object: to + name},
		minio.CopySrcOptions{Bucket: s.bucket, Object: from + name})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	}
	if err != nil {
		return fmt.Errorf("copy %s: %w", name, err)
	}
	return nil
}
