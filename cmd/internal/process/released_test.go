package process

import (
	"encoding/json"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// released holds files as the first release wrote them. They are never regenerated.
var released = filepath.Join("testdata", "released")

func TestWhatTheFirstReleaseStoredAndDocumented(t *testing.T) {
	var cluster []string
	if url := os.Getenv("SEARCHOPS_TEST_OPENSEARCH_URL"); url != "" {
		cluster = []string{"CLUSTER=" + url, "INDEX=" + opensearchtest.Load(t, opensearchtest.Dynamic, []byte(readFile(t, sampleLog(t))))}
	}
	testscript.Run(t, testscript.Params{
		Dir: released, RequireExplicitExec: true,
		Condition: func(string) (bool, error) { return cluster != nil, nil },
		Setup: func(env *testscript.Env) error {
			server := httptest.NewServer(mockServices())
			env.Defer(server.Close)
			env.Vars = append(append(env.Vars, isolated(env.WorkDir)...), "SEARCHOPS_CONFIG="+filepath.Join(env.WorkDir, "config.toml"))
			env.Vars = append(env.Vars, cluster...)
			files := map[string]string{
				"app-1.log":    readFile(t, sampleLog(t)),
				"config.toml":  strings.ReplaceAll(readFile(t, filepath.Join(released, "config.toml")), "MOCK", server.URL),
				"package.json": readFile(t, filepath.Join(released, "package.json")),
			}
			for _, name := range []string{"credentials.json", "web-keys.json", "world.db"} {
				files[filepath.Join("data", "searchops", name)] = readFile(t, filepath.Join(released, name))
			}
			err := os.MkdirAll(filepath.Join(env.WorkDir, "data", "searchops"), 0o700)
			for name, content := range files {
				err = errors.Join(err, os.WriteFile(filepath.Join(env.WorkDir, name), []byte(content), 0o600))
			}
			return err
		},
	})
}

func TestAPackageOfTheFirstReleaseOpensWhole(t *testing.T) {
	text := readFile(t, filepath.Join(released, "package.json"))
	open := program(t, "searchops", "open", "-")
	open.Stdin = strings.NewReader(text)
	printed, _ := output(t, open)
	var saved, opened any
	if err := errors.Join(json.Unmarshal([]byte(text), &saved), json.Unmarshal([]byte(printed), &opened)); err != nil {
		t.Fatalf("%v: %.300s", err, printed)
	}
	if diff := cmp.Diff(saved, withKeysOf(saved, opened)); diff != "" {
		t.Error(diff)
	}
}

// withKeysOf leaves out of a JSON value the keys that an older one lacks.
func withKeysOf(older, value any) any {
	switch value := value.(type) {
	case map[string]any:
		known, _ := older.(map[string]any)
		for key := range value {
			if _, has := known[key]; has {
				value[key] = withKeysOf(known[key], value[key])
			} else {
				delete(value, key)
			}
		}
	case []any:
		known, _ := older.([]any)
		for i := range min(len(value), len(known)) {
			value[i] = withKeysOf(known[i], value[i])
		}
	}
	return value
}
