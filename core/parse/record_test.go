package parse

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/logs"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// show spells out everything that a record says.
func show(r *Record) string {
	at := "-"
	if r.Time != logs.NoTime {
		at = time.Unix(0, r.Time).UTC().Format(time.RFC3339Nano)
	}
	out := fmt.Sprintf("%s %s/%s %q", at, r.Service, Level(r.Level), r.Text())
	if r.Trace != nil {
		out += fmt.Sprintf(" trace:%s", r.Trace)
	}
	for field := range r.Fields() {
		if !field.Plays {
			out += fmt.Sprintf(" %s=%s", field.Path, field.Value)
		}
	}
	return out
}

// fataler is what tests, benchmarks and properties have in common.
type fataler interface{ Fatal(...any) }

func spanOf(t fataler, p *Parser, input []byte) Span {
	src, clock := bytes.NewReader(input), NewClock(time.UTC, time.Date(2026, 4, 1, 12, 0, 0, 0, time.UTC))
	format, err := p.LearnFile(src, src.Size, File{Name: "file", Clock: clock})
	if _, ambiguous := errors.AsType[AmbiguousDate](err); ambiguous {
		format, err = p.LearnFile(src, src.Size, File{Name: "file", Clock: clock.WithOrder(DayFirst)})
	}
	if err != nil {
		t.Fatal(err)
	}
	return Span{Source: src, Format: format, End: int64(len(input)), Time: logs.NoTime}
}

func scanAll(t fataler, p *Parser, span Span) (events []string, notes Notes) {
	notes, err := p.Scan(span, func(r *Record) bool {
		events = append(events, show(r))
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return events, notes
}

func parse(t testing.TB, input string) ([]string, Notes) {
	p := NewParser(nil)
	return scanAll(t, p, spanOf(t, p, []byte(input)))
}

type example struct{ name, text string }

// samples reads the small logs, each under a "## name" line, of a file in testdata.
func samples(t testing.TB, file string) (all []example) {
	data, err := os.ReadFile("testdata/" + file + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range strings.Split("\n"+string(data), "\n## ")[1:] {
		name, text, _ := strings.Cut(section, "\n")
		all = append(all, example{name, text + "\n"})
	}
	return all
}

// allExamples adds the samples of the built-in formats to those in testdata.
func allExamples(t testing.TB) []example {
	all := slices.Concat(samples(t, "headers"), samples(t, "traces"))
	for _, d := range builtin().definitions {
		var text strings.Builder
		for _, s := range d.file.Samples {
			text.WriteString(s.Line + "\n")
		}
		all = append(all, example{d.file.Name, text.String()})
	}
	return all
}

func TestSamplesGiveTheirGoldenEvents(t *testing.T) {
	for _, file := range []string{"headers", "traces"} {
		var got strings.Builder
		for _, s := range samples(t, file) {
			events, _ := parse(t, s.text)
			fmt.Fprintf(&got, "## %s\n%s\n", s.name, strings.Join(events, "\n"))
		}
		golden := "testdata/" + file + ".golden"
		if *update {
			if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(golden)
		if diff := cmp.Diff(string(want), got.String()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", file, diff)
		}
	}
}
