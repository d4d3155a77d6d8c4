package logstest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/searchops-dev/searchops/core/logfile"
	"github.com/searchops-dev/searchops/core/logs/logstest"
)

func TestFilesConform(t *testing.T) {
	logstest.Run(t, func(t *testing.T, lines []byte) logstest.Source {
		file, err := os.Create(filepath.Join(t.TempDir(), "events.ndjson"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { file.Close() })
		write := func(lines []byte) {
			if _, err := file.Write(lines); err != nil {
				t.Fatal(err)
			}
		}
		write(lines)
		provider, err := logfile.New(logfile.Options{Paths: []string{file.Name()}})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { provider.Close() })
		return logstest.Source{Provider: provider, Unnamed: "events", Append: write}
	})
}
