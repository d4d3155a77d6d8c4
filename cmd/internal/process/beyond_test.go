package process

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// mockServices plays a deploy API, whose version rises with each read, and the
// search service, which refuses a key with the status that the key ends in.
func mockServices() http.Handler {
	var releases, tries atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/current", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"version":"2.%d.0","env":%q,"db":{"password":"canary"},"note":"\u001b]0;title\u0007"}`, releases.Add(1), r.FormValue("env"))
	})
	mux.HandleFunc("GET /api/flaky", func(w http.ResponseWriter, _ *http.Request) {
		if tries.Add(1)%2 == 1 {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprint(w, `{"up":true}`)
	})
	mux.HandleFunc("/web/", func(w http.ResponseWriter, r *http.Request) {
		key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		body, _ := io.ReadAll(r.Body)
		for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden} {
			if strings.HasSuffix(key, fmt.Sprint(status)) {
				w.WriteHeader(status)
			}
		}
		fmt.Fprintf(w, `{"detail":{"error":"about %s"},"results":[{"title":"Echo","url":"https://a.example","content":%q}]}`, key, key+" "+string(body))
	})
	return mux
}

func TestWorldAndWebScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "beyond"), RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			server := httptest.NewServer(mockServices())
			env.Defer(server.Close)
			path := filepath.Join(env.WorkDir, "config.toml")
			env.Vars = append(append(env.Vars, isolated(env.WorkDir)...), "SEARCHOPS_CONFIG="+path)
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			return os.WriteFile(path, []byte(strings.ReplaceAll(string(text), "MOCK", server.URL)), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			// "keepid NAME" sets a variable to the first snapshot id in the last output.
			"keepid": func(script *testscript.TestScript, _ bool, args []string) {
				script.Setenv(args[0], regexp.MustCompile(`snap_\w+`).FindString(script.ReadFile("stdout")))
			},
		},
	})
}
