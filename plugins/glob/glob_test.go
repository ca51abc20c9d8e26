package glob_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assay/plugins/glob"
)

func TestMatch(t *testing.T) {
	assert.True(t, glob.Match("flask/*", "flask/stream/lazy"))
	assert.True(t, glob.Match("*/lazy", "flask/stream/lazy"))
	assert.True(t, glob.Match("[ft]las?/*", "flask/stream"))
	assert.False(t, glob.Match("flask", "flask/stream"))
	assert.False(t, glob.Valid("flask/["))
}

func TestMatchFile(t *testing.T) {
	assert.True(t, glob.MatchFile([]string{"*.pyc"}, "a/b/c.pyc"))
	assert.True(t, glob.MatchFile([]string{"build/"}, "a/build"))
	assert.True(t, glob.MatchFile([]string{"/build"}, "build"))
	assert.False(t, glob.MatchFile([]string{"/build"}, "a/build"))
	assert.False(t, glob.MatchFile([]string{"test_*"}, "test_data/real.py"))
}
