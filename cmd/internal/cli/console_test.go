package cli

import (
	"os"
	"testing"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/session"
)

func TestOnlyAFileOnStandardInputIsKnownToEnd(t *testing.T) {
	file, err := os.Open("console_test.go")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	pipe, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	defer writer.Close()
	for _, c := range []struct {
		stdin *os.File
		path  string
		want  bool
	}{{file, session.StreamPath, true}, {pipe, session.StreamPath, false}, {file, "app.log", false}} {
		s := session.New(config.Empty(t.TempDir()), nil)
		if err := s.UseFiles([]string{c.path}, ""); err != nil {
			t.Fatal(err)
		}
		if got := readsRedirectedFile(c.stdin, s); got != c.want {
			t.Errorf("reading %s with %s on standard input: got %v", c.path, c.stdin.Name(), got)
		}
	}
}
