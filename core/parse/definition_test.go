package parse

import (
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

func TestFlowLogsFollowTheirHeader(t *testing.T) {
	events, _ := parse(t, "version vpc-id srcaddr dstaddr srcport dstport start action log-status\n3 vpc-1 10.0.0.9 10.0.0.21 20641 22 1773137734 REJECT OK\n")
	if want := `2026-03-10T10:15:34Z file/ "REJECT 10.0.0.9:20641 to 10.0.0.21:22 OK"`; len(events) != 1 || !strings.HasPrefix(events[0], want) {
		t.Errorf("got %q, want %q", events, want)
	}
}

func TestEachFormatReadsItsSamples(t *testing.T) {
	for _, d := range builtin().definitions {
		if err := d.check(builtin()); err != nil || d.file.Description == "" {
			t.Errorf("%s: %v", d.file.Name, err)
		}
	}
}

const tillFormat = `
[[format]]
name = "till"
lines = ['%{timestamp}~%{level}~%{instance}~%{took:int}~%{message}']
time_format = "%d%m%Y %H%M%S"
duration_unit = "us"
levels = { OK = "info", BAD = "error" }
[[format.samples]]
line = '10032026 101534~BAD~till-7~1500~drawer is stuck'
want = { timestamp = "2026-03-10T10:15:34Z", level = "error", instance = "till-7", durationMs = "1.5" }
`

func load(text string) (*Formats, error) {
	return LoadFormats(fstest.MapFS{"own.toml": {Data: []byte(text)}})
}

func learn(formats *Formats, log string) (*Format, error) {
	src := strings.NewReader(log)
	return NewParser(nil).LearnFile(src, src.Size, File{Name: "till", Clock: NewClock(time.UTC, time.Now()), Formats: formats})
}

func TestAUsersFormatIsDetectedAndCanBeForced(t *testing.T) {
	const till, access = "11032026 090000~OK~till-1~20~opened\n", `10.0.0.1 - - [10/Mar/2026:10:15:34 +0000] "GET / HTTP/1.1" 200 7` + "\n"
	formats, err := load("\uFEFF" + strings.ReplaceAll(tillFormat, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ only, log, want string }{
		{"", till, "till"}, {"", access, "access"}, {"till", access + access + till, "till"}, {"text", access, "text"}, {"till", access, "none of the first lines"},
	} {
		only, _ := formats.Only(c.only)
		if format, err := learn(only, c.log); err != nil && !strings.Contains(err.Error(), c.want) || err == nil && format.Name() != c.want {
			t.Errorf("only %q on %q: %v, %v", c.only, c.log, format, err)
		}
	}
	if _, err := formats.Only("tills"); err == nil {
		t.Error("an unknown name was accepted")
	}
	if formats, err := LoadFormats(fstest.MapFS{}); formats != nil || err != nil {
		t.Errorf("an empty folder gives %v, %v", formats, err)
	}
}

func TestAFaultyFormatIsRefusedWithItsCause(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"[[format]]", "[[format]", "line"},
		{"duration_unit", "duration_units", "duration_units is unknown"},
		{`"us"`, `"fortnights"`, "duration_unit"},
		{"took:int", "took:integer", "unknown type"},
		{"%{message}", "%{message", "not closed"},
		{"%{message}", "%(%{message}", "not closed"},
		{`BAD = "error"`, `BAD = "awful"`, `"awful" is not a level`},
		{"~BAD~", " BAD ", "sample 1 does not match"},
		{`durationMs = "1.5"`, `durationMs = "2"`, `durationMs = "1.5", not "2"`},
		{`name = "till"`, "", "no name"},
	} {
		if _, err := load(strings.Replace(tillFormat, c.from, c.to, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.to, err, c.want)
		}
	}
}

// A line that comes after the sample, or in a document, is read as it is at the start of a file.
func TestAFormatNeedsNoSample(t *testing.T) {
	const line = `10.0.0.1 - - [10/Mar/2026:10:15:34 +0000] "GET / HTTP/1.1" 502 7`
	got := values(t, strings.Repeat("web-1 | "+textHeader+"starting\n", sampleLines)+"web-1 | "+line, "level", "status")
	if !strings.HasSuffix(got, "\nerror|502") {
		t.Errorf("got %q", got[len(got)-20:])
	}
}

func FuzzTemplate(f *testing.F) {
	for _, d := range builtin().definitions {
		for _, layout := range d.file.Lines {
			f.Add(layout, d.file.Samples[0].Line)
		}
	}
	f.Fuzz(func(_ *testing.T, layout, log string) {
		d := &definition{file: definitionFile{Name: "own", Lines: []string{layout}, Blocks: []string{layout}, Samples: []sample{{}}}}
		if d.compile() != nil {
			return
		}
		format, err := learn(newFormats([]*definition{d}), log)
		if err != nil {
			return
		}
		_, _ = NewParser(nil).Scan(Span{Source: strings.NewReader(log), Format: format, End: int64(len(log)), Time: logs.NoTime}, func(r *Record) bool {
			r.Event(true)
			return true
		})
	})
}
