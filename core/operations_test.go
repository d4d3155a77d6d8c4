package core_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logfile"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

func connectFiles(source *config.Source, stream session.Stream) (logs.Provider, error) {
	return logfile.New(logfile.Options{Paths: source.Paths, Stdin: stream.Reader, StdinName: stream.Name, Profile: source.Fields, Zone: source.Location})
}

func sessionOf(t *testing.T, configuration *config.Config) *session.Session {
	s := session.New(configuration, connectFiles)
	t.Cleanup(s.Close)
	return s
}

func writeLog(t *testing.T, lines string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "app.log")
	if err := os.WriteFile(path, []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func sessionOn(t *testing.T, lines string) *session.Session {
	t.Helper()
	s := sessionOf(t, config.Empty(t.TempDir()))
	if err := s.UseFiles([]string{writeLog(t, lines)}, ""); err != nil {
		t.Fatal(err)
	}
	return s
}

func run[I any, O op.Result](t *testing.T, entry *op.Op[I, O], s *session.Session, input I) O {
	t.Helper()
	result, err := entry.Run(t.Context(), s, input)
	if err != nil {
		t.Fatalf("%s: %v", entry.Path, err)
	}
	return result
}

var tenOClock = time.Date(2026, 3, 10, 10, 0, 0, 0, time.UTC)

// numbered writes events whose messages count up, ten to a minute and all ten at one time.
func numbered(events int) string {
	var lines strings.Builder
	for i := range events {
		fmt.Fprintf(&lines, `{"time":%q,"level":"error","msg":"%03d"}`+"\n", query.FormatTime(tenOClock.Add(time.Duration(i/10)*time.Minute)), i)
	}
	return lines.String()
}

func messages(events []logs.Event) []string {
	var texts []string
	for _, event := range events {
		texts = append(texts, event.Message)
	}
	return texts
}

func TestPagesKeepTheirWindowWhileTimePasses(t *testing.T) {
	s, now := sessionOn(t, numbered(60)), tenOClock.Add(6*time.Minute)
	s.Now = func() time.Time { return now }
	input := core.LogsInput{Scope: query.Scope{From: "5m"}, Limit: 7}
	var seen []string
	for {
		page := run(t, core.Logs, s, input)
		seen, now = append(seen, messages(page.Events)...), now.Add(time.Minute)
		if input.Cursor = page.NextCursor; !page.Truncated {
			break
		}
		other := input
		other.Level = "fatal"
		if _, err := core.Logs.Run(t.Context(), s, other); !fault.Is(err, fault.InvalidParameter) {
			t.Errorf("another search took the cursor: %v", err)
		}
	}
	slices.Reverse(seen)
	if len(slices.Compact(seen)) != 50 || !slices.IsSorted(seen) || seen[0] != "010" {
		t.Errorf("the pages held %v", seen)
	}
}

func TestALiveWindowOfFilesMovesByStrides(t *testing.T) {
	for _, c := range []struct {
		from, baseline string
		minute         int
		want           string
	}{
		{"1h", "", 131, "10:05 11:10"},
		{"1h", "", 134, "10:05 11:10"},
		{"1h", "", 136, "10:10 11:15"},
		{"11:07", "", 129, "10:02 11:07"},
		{"11:07", "", 131, "10:02 11:07"},
		{"1h", core.BaselineYesterday, 131, "11:10 12:15"},
		{"1h", core.BaselineYesterday, 134, "11:10 12:15"},
	} {
		now := tenOClock.Add(time.Duration(c.minute) * time.Minute)
		s := sessionOn(t, strings.ReplaceAll(numbered(2000), "03-10", "03-09")+numbered(10*c.minute+1))
		s.Now = func() time.Time { return now }
		input := core.InvestigateInput{Scope: query.Scope{From: c.from}, Live: true}
		if input.Baseline = c.baseline; c.from != "1h" {
			input.From = "2026-03-10T" + c.from + ":00Z"
		}
		baseline := run(t, core.Investigate, s, input).Summary.Baseline
		if got := baseline.From.Format("15:04 ") + baseline.To.Format("15:04"); got != c.want {
			t.Errorf("%+v: the baseline is %s", c, got)
		}
	}
}

func TestContextFindsItsEventAmongTies(t *testing.T) {
	s := sessionOn(t, numbered(30))
	event := run(t, core.Logs, s, core.LogsInput{Scope: query.Scope{Query: "018"}}).Events[0]
	input := core.ContextInput{Timestamp: query.FormatTime(event.Time), ID: event.ID, Lines: 2}
	around := run(t, core.Context, s, input)
	if diff := cmp.Diff([]string{"016", "017", "018", "019", "020"}, messages(around.Events)); diff != "" || around.AnchorID != input.ID || around.Total != 30 {
		t.Errorf("anchor %s of %d events\n%s", around.AnchorID, around.Total, diff)
	}
}

func TestACutNeverUncoversASecret(t *testing.T) {
	s := sessionOn(t, `{"level":"error","msg":"cannot reach postgres://app:hunter2secret@db:5432/shop, giving up"}`)
	for limit := 1; limit < 70; limit++ {
		page := run(t, core.Logs, s, core.LogsInput{Detail: core.Detail{MaxChars: limit}})
		if message := page.Events[0].Message; strings.Contains(message, ":h") || len([]rune(message)) > limit+1 {
			t.Fatalf("cut to %d: %q", limit, message)
		}
	}
}

func TestEveryCommandLineIsItsInput(t *testing.T) {
	s := sessionOf(t, config.Empty(t.TempDir()))
	s.Flags = []string{"--timezone", "UTC"}
	input := core.LogsInput{Scope: query.Scope{Source: "demo", Query: "-it's", Where: []string{"a=1", "b>=2"}}, Limit: 5}
	const want = `searchops logs --source demo --timezone UTC --query '-it'\''s' --where a=1 --where 'b>=2' --limit 5`
	if got := core.Logs.Command(s, input); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRedactionHidesSecretsInACommandAndKeepsItWhole(t *testing.T) {
	s := sessionOn(t, `{"time":"2026-03-10T10:00:00Z","level":"error","msg":"Invalid token:"}`)
	scope := query.Scope{Query: "-db_password=hunter2"}
	evidence := run(t, core.Investigate, s, core.InvestigateInput{Scope: scope})
	if encoded, _ := op.Encode(evidence); !bytes.Contains(encoded, []byte(`--pattern 'Invalid token:' --from 2026`)) || bytes.Contains(encoded, []byte("hunter2")) {
		t.Errorf("got %s", encoded)
	}
}

func TestASavedPackageOpensAsPeopleSaveIt(t *testing.T) {
	s := sessionOf(t, config.Empty(t.TempDir()))
	scope := query.Scope{Source: "demo", Service: "seats", Where: []string{"host.name!=none"}}
	saved, err := op.Encode(run(t, core.Investigate, s, core.InvestigateInput{Scope: scope}))
	if err != nil {
		t.Fatal(err)
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, saved, "\r", "\t"); err != nil {
		t.Fatal(err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(saved)
	var opened *investigate.Package
	for name, content := range map[string][]byte{"indented": indented.Bytes(), "marked": append([]byte("\uFEFF"), saved...), "UTF-16": utf16} {
		if opened, err = core.ReadPackage(name, bytes.NewReader(content)); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if again, _ := op.Encode(opened); !bytes.Equal(again, saved) {
			t.Errorf("%s opened as another package", name)
		}
	}
	if again := run(t, core.Investigate, s, core.InputOf(s, opened)); again.Summary.TotalMatches != opened.Summary.TotalMatches {
		t.Errorf("the package's own scope matches %d events, not %d", again.Summary.TotalMatches, opened.Summary.TotalMatches)
	}
}

func TestASourceIsTriedBeforeItIsSaved(t *testing.T) {
	configuration := config.Empty(t.TempDir())
	configuration.Path = filepath.Join(t.TempDir(), "config.toml")
	s := sessionOf(t, configuration)
	if _, err := core.TrySource(t.Context(), s, config.Source{Name: "app", Paths: []string{"/no/such.log"}}, ""); !fault.Is(err, fault.FileNotFound) {
		t.Errorf("got %v", err)
	}
	draft := config.Source{Name: "app", Paths: []string{writeLog(t, numbered(3))}}
	if status, err := core.TrySource(t.Context(), s, draft, ""); err != nil || status.Files != 1 || len(s.SourceNames()) > 0 {
		t.Fatalf("got %+v, %v, and the sources %v", status, err, s.SourceNames())
	}
	if err := s.AddSource(t.Context(), draft, ""); err != nil {
		t.Fatal(err)
	}
	reloaded, err := config.Load(configuration.Path)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range []*session.Session{s, sessionOf(t, reloaded)} {
		if page := run(t, core.Logs, s, core.LogsInput{}); page.Total != 3 || page.Source != "app" {
			t.Errorf("got %d events of %q", page.Total, page.Source)
		}
	}
}
