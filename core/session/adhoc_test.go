package session

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAnExpandedGlobIsWrittenAsOneAgain(t *testing.T) {
	folder := t.TempDir()
	var paths []string
	for _, name := range []string{"app-1.log", "app-2.log", "app-10.log", "app-é.log", "app-3.log"} {
		paths = append(paths, filepath.Join(folder, name))
		if err := os.WriteFile(paths[len(paths)-1], nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := pathWords(paths), []string{filepath.Join(folder, "app-*.log")}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if some := paths[:4]; !slices.Equal(pathWords(some), some) {
		t.Errorf("a glob would take in a file that was not named: %q", pathWords(some))
	}
}
