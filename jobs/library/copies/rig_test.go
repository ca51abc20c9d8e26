package copies

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain/tooltest"
)

// files has texts by path.
type files map[string]string

const (
	cart = "def total(prices):\n    subtotal = sum(prices)\n    return round(subtotal, 2)\n"
	// releasedCart is a later release, which has the answer to a task.
	releasedCart = cart + "def the_answer(prices):\n    return 42\n"

	site = "lib/python3.12/site-packages/"
)

var pythonShop = files{
	"pyproject.toml":       "[project]\nname = \"shop\"\n[project.scripts]\nshop = \"shop.cli:main\"\n",
	"src/shop/__init__.py": "", "src/shop/cart.py": cart,
	"src/shop/cli.py": "def main():\n    print('the first command')\n",
}

func (f files) writeTo(t *testing.T, dir string) string {
	for name, text := range f {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o755))
	}
	return dir
}

func (f files) folder(t *testing.T) string { return f.writeTo(t, t.TempDir()) }

func (f files) project(t *testing.T) (p *Project, dir string) {
	dir = f.folder(t)
	p, err := Read("shop", dir)
	require.NoError(t, err)
	return p, dir
}

func (f files) zip(t *testing.T) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	require.NoError(t, w.AddFS(os.DirFS(f.folder(t))))
	require.NoError(t, w.Close())
	return out.String()
}

func (f files) tarGz(t *testing.T) string {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	require.NoError(t, w.AddFS(os.DirFS(f.folder(t))))
	require.NoError(t, w.Close())
	require.NoError(t, zipped.Close())
	return out.String()
}

func filesIn(fsys fs.FS) files {
	all := files{}
	eachFile(fsys, ".", func(name, _ string) { all[name] = string(read(fsys, name)) })
	return all
}

func unzip(t *testing.T, data string) files {
	archive, ok := openZip(bytes.NewReader([]byte(data)), int64(len(data)))
	require.True(t, ok)
	return filesIn(archive)
}

// hide returns a folder's files as an agent sees them, with each stand-in in place.
func hide(t *testing.T, p *Project, content files, folder Folder, compile Compiler) (files, Hidden) {
	folder.Dir = content.folder(t)
	out := t.TempDir()
	hidden, err := p.Hide(t.Context(), folder, out, compile)
	require.NoError(t, err)
	require.Equal(t, content, filesIn(os.DirFS(folder.Dir)), "the folder itself must stay as it is")
	for name, standIn := range hidden.StandIns {
		require.NoError(t, os.RemoveAll(filepath.Join(folder.Dir, name)))
		require.NoError(t, os.Rename(filepath.Join(out, standIn), filepath.Join(folder.Dir, name)))
	}
	return filesIn(os.DirFS(folder.Dir)), hidden
}

func output(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = t.TempDir(), env
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

// python runs the real interpreter on the packages installed under prefix.
func python(t *testing.T, prefix, workspace string, args ...string) string {
	t.Helper()
	env := []string{"PYTHONPATH=" + filepath.Join(prefix, site), workspaceVariable + "=" + workspace}
	return output(t, env, tooltest.Get(t, tooltest.Python).Bin("python"), append([]string{"-B"}, args...)...)
}
