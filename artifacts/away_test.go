package artifacts

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/stretchr/testify/require"

	"assay/deploy/loopback"
)

func TestOnlyAFailureThatMayPassMeansAway(t *testing.T) {
	get := func(url string) error {
		resp, err := http.Get(url)
		require.Error(t, err, url)
		if resp != nil {
			resp.Body.Close()
		}
		return err
	}
	idle, err := loopback.Reserve(0)
	require.NoError(t, err)
	defer idle.Close()
	hangUp := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	plain, selfSigned := httptest.NewServer(hangUp), httptest.NewUnstartedServer(hangUp)
	defer plain.Close()
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()

	for _, err := range []error{
		get("http://" + loopback.Address(idle.Number)), get(plain.URL),
		minio.ErrorResponse{StatusCode: 503}, minio.ErrorResponse{StatusCode: 429},
	} {
		require.True(t, Away(fmt.Errorf("upload: %w", err)), err)
	}
	for _, err := range []error{
		get(selfSigned.URL), get(strings.Replace(plain.URL, "http", "https", 1)),
		minio.ErrorResponse{StatusCode: 403}, errors.New("altered"),
	} {
		require.False(t, Away(fmt.Errorf("upload: %w", err)), err)
	}
}
