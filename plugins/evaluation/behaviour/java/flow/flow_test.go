package flow_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/evaluation/behaviour/java/flow"
)

// Package explain has the pairs of methods. These tests are of bad input and of limits.

// plain takes every call by its name.
type plain struct{ classes *cf.Hierarchy }

func (p plain) Hierarchy() *cf.Hierarchy              { return p.classes }
func (plain) Callee(call *cf.Instruction) flow.Callee { return flow.Callee{Name: call.Ref.String()} }
func (plain) FieldName(ref cf.Ref) string             { return ref.String() }
func (plain) IsSafeCast(*cf.Method, int) bool         { return false }
func (plain) IsLoud(string) bool                      { return false }
func (plain) IsInPlace(string) bool                   { return false }

func compare(ctx context.Context, old, now *cf.Method) flow.Result {
	p := plain{
		cf.NewHierarchy(func(name string) *cf.Class { return map[string]*cf.Class{old.Class.Name: old.Class}[name] }),
	}
	return flow.Compare(ctx, flow.Question{Sides: [2]flow.Side{{Program: p, Method: old}, {Program: p, Method: now}}})
}

func compile(t *testing.T, source string) []byte {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "A.java"), []byte(source), 0o600))
	output, err := exec.CommandContext(t.Context(), "javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC",
		filepath.Join(dir, "A.java")).CombinedOutput()
	require.NoError(t, err, "%s", output)
	data, err := os.ReadFile(filepath.Join(dir, "A.class"))
	require.NoError(t, err)
	return data
}

func TestDamagedClassesAreNoPanic(t *testing.T) {
	data := compile(t, `@Deprecated(since = "1") class A { long n;
  Runnable f(int k, String[] s) {
    try { switch (k) { case 1: case 2: case 3: n += s[k].length(); } } finally { n--; }
    return () -> System.out.printf("a" + k, 2.5);
  } }`)
	whole, err := cf.Parse(data)
	require.NoError(t, err)
	f := whole.Methods[1]
	require.True(t, compare(t.Context(), f, f).Equal)
	// Damage may make a loop without end, at which an ended context stops sooner than the limit of steps.
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	unequal := 0
	for i := range data {
		_, err := cf.Parse(data[:i])
		require.ErrorIs(t, err, cf.ErrMalformed)
		for _, b := range []byte{0xff, data[i] + 1} {
			damaged := slices.Clone(data)
			damaged[i] = b
			if class, err := cf.Parse(damaged); err == nil && len(class.Methods) > 1 &&
				!compare(ended, f, class.Methods[1]).Equal {
				unequal++
			}
		}
	}
	assert.Positive(t, unequal)
}

func TestLimits(t *testing.T) {
	var tests strings.Builder
	for i := range 70 {
		tests.WriteString("if (n == " + strconv.Itoa(i) + ") k++; ")
	}
	class, err := cf.Parse(compile(t, `class A {
  static void spins(int n) { while (true) { } }
  static void idles(int n) { int k = 0; `+tests.String()+` }
  static void ends(int n) { } }`))
	require.NoError(t, err)
	spins, idles, ends := class.Methods[1], class.Methods[2], class.Methods[3]
	assert.Contains(t, compare(t.Context(), spins, ends).Why, "too many paths")
	assert.Contains(t, compare(t.Context(), idles, ends).Why, "tests that the other lacks")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Contains(t, compare(ended, spins, ends).Why, "no time left")
}
