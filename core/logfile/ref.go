package logfile

import (
	"bytes"
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// ref is where an event stands, which is enough to read it again.
type ref struct {
	time, offset int64
	file         int32
	// line counts from the start of the event's chunk.
	line   int32
	length uint32
	// lot is the event's place in a random but repeatable order; only samples set it.
	lot uint32
}

const refBytes = 32

func refOf(r *parse.Record, file int32) ref {
	return ref{time: r.Time, offset: r.Offset, file: file, line: int32(r.Line), length: uint32(min(r.End-r.Offset, 8*parse.MaxLine))}
}

// byTime is the order of events: by time, then as they stand in the input.
func byTime(a, b ref) int {
	if a.time != b.time {
		return cmp.Compare(a.time, b.time)
	}
	return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.offset, b.offset))
}

// reread visits the event that a pass over this snapshot found at a ref.
func (s *snapshot) reread(ctx context.Context, parser *parse.Parser, at ref, visit func(*parse.Record)) error {
	pt, found := s.parts[at.file], false
	span := pt.span(ctx, at.offset, at.offset+int64(at.length))
	span.Time = at.time
	_, err := parser.Scan(span, func(r *parse.Record) bool {
		if found = r.Time == at.time; found {
			visit(r)
		}
		return false
	})
	if err == nil && !found {
		return fault.New(fault.FileUnreadable, "%s was rewritten while it was being read", pt.Name).WithHint("Try again.")
	}
	return readFailure(pt.Name, err)
}

// events cuts each message and stack to most bytes.
func (s *snapshot) events(ctx context.Context, parser *parse.Parser, refs []ref, most int, withFields bool) ([]logs.Event, error) {
	events := make([]logs.Event, 0, len(refs))
	for _, at := range refs {
		pt := s.parts[at.file]
		index := min(int(at.offset/s.chunkBytes), len(pt.chunks)-1)
		for pt.chunks[index].start > at.offset {
			index--
		}
		err := s.reread(ctx, parser, at, func(r *parse.Record) {
			r.Message, r.Stack = cutTo(r.Message, most), cutTo(r.Stack, most)
			events = append(events, eventOf(r, pt.Name, pt.linesBefore[index]+int(at.line), withFields))
		})
		if err != nil {
			return nil, err
		}
	}
	return events, nil
}

func cutTo(text []byte, most int) []byte {
	if len(text) <= most {
		return text
	}
	return append(bytes.ToValidUTF8(text[:most], nil), "…"...)
}

func position(name string, linesBefore int) string { return name + ":" + strconv.Itoa(linesBefore+1) }

func eventOf(r *parse.Record, name string, linesBefore int, withFields bool) logs.Event {
	event := r.Event(withFields)
	event.ID = position(name, linesBefore)
	return event
}

func text(raw []byte) string { return strings.ToValidUTF8(string(raw), "\uFFFD") }
