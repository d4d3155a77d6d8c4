package tui

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/session"
)

func TestTheWelcomeScreenLeadsToTheDemo(t *testing.T) {
	s := newStory(t, "").open(Options{}).resize(80, 24).fits().sees("Demo: silent", "Open a file", "Add a source")
	s.press("/").sees("Open a source first").press("enter").sees("Tour 1/", "▲ onset").press("X").misses("Tour 1/")
}

func TestTheWelcomeScreenOpensAFile(t *testing.T) {
	s := newStory(t, "")
	s.must(os.WriteFile(s.logPath(), []byte(shopLog()), 0o600))
	s.open(Options{}).moveTo("Open a file").press("enter").types(filepath.Join(s.dir, "sh")).press("enter").sees("✗", "Open a file, a folder")
	s.press("tab enter").sees("shop.log", "480 events")
}

func TestASourceThatIsRefusedIsNotSaved(t *testing.T) {
	s := newStory(t, "").open(Options{}).moveTo("Add a source").press("enter").types("ftp://127.0.0.1").press("enter").sees("✗ sources.main.url", "Add a source")
	if _, err := os.Stat(s.session.Config().Path); err == nil {
		t.Error("the configuration was written")
	}
	s.press("tab tab tab").misses("Password").press("right").sees("◉ basic", "Password").press("right").sees("Token").misses("Password")
}

func TestSeveralSourcesWithoutADefaultAreOffered(t *testing.T) {
	s := newStory(t, "[sources.a]\nprovider = \"files\"\npaths = [\"none.log\"]\n[sources.b]\nprovider = \"files\"\npaths = [\"shop.log\"]")
	s.must(os.WriteFile(s.logPath(), []byte(shopLog()), 0o600))
	s.open(Options{}).sees("Where are the logs?").press("j enter").sees("480 events")
}

func TestAnOpenPipeIsWatched(t *testing.T) {
	s := newStory(t, "")
	reader, writer := io.Pipe()
	defer writer.Close()
	s.session.Stdin = session.Stream{Name: "stdin", Reader: reader, Impatient: true}
	s.must(s.session.UseFiles([]string{session.StreamPath}, ""))
	go func() { _, _ = io.WriteString(writer, shopLog()) }()
	s.open(Options{}).sees("● LIVE", "PARTIAL")
	_, err := io.WriteString(writer, logLine(time.Hour, "fatal", "ledger", "Journal is corrupt"))
	s.must(err)
	s.must(writer.Close())
	// The end of the pipe is read in the background, so it may take more than one refresh.
	for started := time.Now(); s.app.Page().Answer.Partial && time.Since(started) < patience; {
		s.timePasses()
	}
	s.sees("481 events").misses("PARTIAL")
}
