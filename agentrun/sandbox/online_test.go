package sandbox_test

import (
	"fmt"
	"net"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
)

func TestAnOnlineBoxHasTheUsersNetworkSettingsAndNoOthers(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer server.Close()
	port := server.Addr().(*net.TCPAddr).Port
	home := folderWith(t, map[string]string{"ca.pem": "authority\n", ".m2/settings": "mirror\n", "private": ""})
	user := map[string]string{
		"HTTPS_PROXY": fmt.Sprintf("http://me:password@127.0.0.1:%d", port), "no_proxy": ".lab",
		"PIP_CERT": filepath.Join(home, "ca.pem"), "API_KEY": "secret",
	}
	box := newBox(t, sandbox.Bubblewrap)
	require.NoError(t, box.GoOnline(func(name string) string { return user[name] }))
	require.NoError(t, box.LendUserFiles(home, []string{".m2", "absent"}))

	require.Equal(t, user["HTTPS_PROXY"]+" unset\nauthority\nmirror\n.m2\n", run(t, box, fmt.Sprintf(
		`exec 3<>/dev/tcp/127.0.0.1/%d; echo $https_proxy ${API_KEY-unset}; cat $PIP_CERT ~/.m2/*; ls -A ~`, port)))
	java := run(t, box, "echo $JAVA_TOOL_OPTIONS")
	require.Contains(t, java, fmt.Sprintf("-Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%d", port))
	require.Contains(t, java, "|lab|*.lab ")
	require.NotContains(t, java, "password")
}
