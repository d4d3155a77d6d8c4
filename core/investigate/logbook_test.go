package investigate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logfile"
	"github.com/searchops-dev/searchops/core/logs"
)

// at is a time given in minutes after the start of a test's logs.
func at(minutes float64) time.Time {
	return time.Date(2026, 4, 1, 8, 0, 0, 0, time.UTC).Add(time.Duration(minutes * float64(time.Minute))).Round(time.Millisecond)
}

func minutes(from, to float64) logs.Range { return logs.Range{From: at(from), To: at(to)} }

// secondHour asks about minutes 60 to 120.
func secondHour() Request {
	return Request{Query: logs.Query{Range: minutes(60, 120)}, Level: logs.Warn, LevelIsDefault: true}
}

func wholeFile() Request { return Request{Level: logs.Warn, LevelIsDefault: true} }

// logbook writes JSON lines for a test to investigate through the file provider.
type logbook struct {
	*rand.Rand
	lines bytes.Buffer
}

func newLogbook() *logbook { return &logbook{Rand: rand.New(rand.NewPCG(1, 2))} }

// busyLogbook has two hours of ordinary lines and of a chronic error.
func busyLogbook() *logbook {
	b := newLogbook()
	b.flow(0, 120, 20, "api", "info", "Served a page")
	b.flow(0, 120, 10, "api", "info", "Checked a session")
	b.flow(0, 120, 10, "jobs", "info", "Finished a job")
	b.flow(0, 120, 3, "api", "error", "Client hung up")
	return b
}

// log writes one event, with more fields as pairs of a name and a value.
func (b *logbook) log(t time.Time, service, level, message string, fields ...string) {
	record := map[string]string{"service": service, "level": level, "message": message}
	if !t.IsZero() {
		record["time"] = t.Format(time.RFC3339Nano)
	}
	for pair := range slices.Chunk(fields, 2) {
		record[pair[0]] = pair[1]
	}
	for name, value := range record {
		if value == "" {
			delete(record, name)
		}
	}
	_ = json.NewEncoder(&b.lines).Encode(record)
}

// times draws random times at a rate per minute, the first one exactly at from.
func (b *logbook) times(from, to, rate float64) (times []time.Time) {
	for minute := from; minute < to; minute += b.ExpFloat64() / rate {
		times = append(times, at(minute))
	}
	return times
}

func (b *logbook) flow(from, to, rate float64, service, level, message string, fields ...string) []time.Time {
	times := b.times(from, to, rate)
	for _, t := range times {
		b.log(t, service, level, message, fields...)
	}
	return times
}

func (b *logbook) provider(t testing.TB) logs.Provider {
	t.Helper()
	provider, err := logfile.New(logfile.Options{Paths: []string{"-"}, Stdin: bytes.NewReader(b.lines.Bytes()), StdinName: "test.log"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { provider.Close() })
	return provider
}

func (b *logbook) investigate(t testing.TB, request Request) *Package {
	t.Helper()
	return mustRun(t, b.provider(t), request)
}

// mustRun also checks what holds for every package.
func mustRun(t testing.TB, provider logs.Provider, request Request) *Package {
	t.Helper()
	if request.Suggest == nil {
		request.Suggest = func(step Step) Suggestion {
			args, _ := json.Marshal(step)
			return Suggestion{Title: step.Title, Tool: string(step.Kind), Args: args, Command: fmt.Sprint("searchops ", step.Kind)}
		}
	}
	p, err := Run(t.Context(), provider, request)
	if err != nil {
		t.Fatal(err)
	}
	checkSound(t, p)
	return p
}

func checkSound(t testing.TB, p *Package) {
	t.Helper()
	sum := p.Summary.OtherEvents
	for _, e := range p.Evidence {
		sum += e.Count
	}
	if sum != p.Summary.TotalMatches {
		t.Errorf("the counts add up to %d, not %d", sum, p.Summary.TotalMatches)
	}
	if (p.Summary.Onset == nil) != (len(p.Leads) == 0) {
		t.Errorf("the onset is %v with %d leads", p.Summary.Onset, len(p.Leads))
	}
	encoded, err := json.Marshal(p)
	if err != nil {
		t.Fatal(err)
	}
	if text := strings.NewReplacer(`"onset":null`, "", `"baseline":null`, "", `"until":null`, "", `"after":null`, "", `"impact":null`, "", `"sample":null`, "", `\"Where\":null`, "", `"Where":null`, "").Replace(string(encoded)); strings.Contains(text, `":null`) {
		t.Errorf("something is null: %s", text)
	}
	var reread Package
	if err := json.Unmarshal(encoded, &reread); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(&reread); !bytes.Equal(again, encoded) {
		t.Errorf("JSON does not round-trip:\n%s\n%s", encoded, again)
	}
	if reread.Document().Markdown() != p.Document().Markdown() {
		t.Error("a saved package reads differently")
	}
}

func (p *Package) find(t testing.TB, words string) *Evidence {
	t.Helper()
	for i := range p.Evidence {
		if strings.Contains(p.Evidence[i].Pattern, words) {
			return &p.Evidence[i]
		}
	}
	t.Fatalf("no pattern with %q in\n%s", words, p.Document().Markdown())
	return nil
}

func (p *Package) warning(code string) string {
	for _, warning := range p.Warnings {
		if warning.Code == code {
			return warning.Message
		}
	}
	return ""
}

func wantOnset(t testing.TB, p *Package, want time.Time, within time.Duration) {
	t.Helper()
	if got := p.Summary.Onset; got == nil || got.Sub(want).Abs() > within {
		t.Errorf("onset %v, want %v", got, want)
	}
}

func wantTrends(t testing.TB, p *Package, trends map[string]Trend) {
	t.Helper()
	for words, want := range trends {
		if got := p.find(t, words).Trend; got != want {
			t.Errorf("%q is %s, want %s", words, got, want)
		}
	}
}

func wantCalm(t testing.TB, p *Package) {
	t.Helper()
	if p.Summary.Onset != nil || len(p.Quiet) > 0 || len(p.Leads) > 0 || slices.ContainsFunc(p.Evidence, func(e Evidence) bool { return e.Trend == Rising }) {
		t.Errorf("a false alarm:\n%s", p.Document().Markdown())
	}
}
