package prefs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
)

func TestAFileThatCannotBeReadIsRefusedAndKept(t *testing.T) {
	for content, words := range map[string]string{
		"":                              "damaged",
		"null":                          "damaged",
		"[]":                            "damaged",
		`{"version":1}`:                 "damaged",
		`{"version":1,"entries":[{`:     "damaged",
		`{"version":1,"entries":[{}]}`:  "incomplete",
		`{"version":1,"entries":[]} {}`: "damaged",
		`{"version":1,"entries":[{"name":"a","colour":"red"}]}`: "unknown field",
		`{"version":2,"entries":{"other":"shape"}}`:             "format version 2",
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, "views.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, reading := ViewsIn(folder).All()
		for _, err := range []error{reading, ViewsIn(folder).Add(t.Context(), View{Name: "b"}, true), ViewsIn(folder).Remove(t.Context(), "a")} {
			if !fault.Is(err, fault.StorageFailed) || !strings.Contains(err.Error(), words) {
				t.Errorf("%q: got %v", content, err)
			}
		}
		if after, _ := os.ReadFile(path); string(after) != content {
			t.Errorf("%q became %q", content, after)
		}
	}
}

func TestNoMuteIsLostToAnotherWriter(t *testing.T) {
	folder := t.TempDir()
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if err := MutesIn(folder).Add(t.Context(), []string{"prod"}, Mute{ID: fmt.Sprint(i / 2)}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if mutes, err := MutesIn(folder).Of(nil); err != nil || len(mutes) != 4 {
		t.Errorf("got %v, %v", mutes, err)
	}
}

func TestAMuteOnAGlobHoldsForItsFiles(t *testing.T) {
	folder := t.TempDir()
	mutes := MutesIn(folder)
	if err := mutes.Add(t.Context(), []string{filepath.Join(folder, "app-*.log"), "p*"}, Mute{ID: "1"}); err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]int{filepath.Join(folder, "app-7.log"): 1, filepath.Join(folder, "db.log"): 0, "p*": 1, "prod": 0} {
		if found, err := mutes.Of([]string{source}); err != nil || len(found) != want {
			t.Errorf("%s: got %v, %v", source, found, err)
		}
	}
}
