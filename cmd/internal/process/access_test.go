package process

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAURLIsReachedWithItsOwnAuthorityAndKey(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "ApiKey Y2FuYXJ5LWtleQ==" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, `{"cluster_name":"mine","status":"green","version":{"number":"3.5.0"}}`)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{"status --url URL --auth api-key", "tls_failed"},
		{"status --url URL --ca-file ca.pem", "authentication_failed"},
		{"status --url URL --ca-file ca.pem --auth api-key", `"cluster":"mine"`},
		{"status --url URL --ca-file ca.pem --auth api-key --tls-server-name other.test", "tls_failed"},
		{"views add mine --url URL --ca-file ca.pem --auth api-key --tls-server-name example.com", "Saved mine"},
		{"status --source view:mine", `"cluster":"mine"`},
	} {
		command := program(t, "searchops", strings.Fields(strings.Replace(c[0], "URL", server.URL, 1))...)
		command.Dir, command.Env = home, append(isolated(home), "SEARCHOPS_TOKEN=Y2FuYXJ5LWtleQ==")
		if text, _ := output(t, command); !strings.Contains(text, c[1]) {
			t.Errorf("%s: no %s in %s", c[0], c[1], text)
		}
	}
}
