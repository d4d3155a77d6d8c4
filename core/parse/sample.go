package parse

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// sample is an event in a format, with what must be read from it.
type sample struct {
	Line string
	// Want holds values by role or field. An empty one says that there must be none.
	Want map[string]string
}

// check reads each of the format's samples as a file of its own, among the given formats.
func (d *definition) check(formats *Formats) error {
	p := NewParser(nil)
	for i, s := range d.file.Samples {
		if err := s.check(p, formats, d.file.Name); err != nil {
			return fmt.Errorf("sample %d %w", i+1, err)
		}
	}
	return nil
}

func (s sample) check(p *Parser, formats *Formats, name string) error {
	src := strings.NewReader(s.Line)
	written := time.Date(2026, 12, 30, 23, 0, 0, 0, time.UTC)
	format, err := p.LearnFile(src, src.Size, File{Clock: NewClock(time.UTC, written), Formats: formats})
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	if format.Name() != name {
		return fmt.Errorf("does not match the format, and is read as %s", format.Name())
	}
	events := 0
	_, _ = p.Scan(Span{Source: src, Format: format, End: src.Size(), Time: logs.NoTime}, func(r *Record) bool { // a string cannot fail to be read
		for _, field := range slices.Sorted(maps.Keys(s.Want)) {
			if got := bytes.Join(r.AppendValues(nil, field), []byte(", ")); string(got) != s.Want[field] && err == nil {
				err = fmt.Errorf("has %s = %q, not %q", field, got, s.Want[field])
			}
		}
		events++
		return true
	})
	if events != 1 {
		return fmt.Errorf("is read as %d events", events)
	}
	return err
}
