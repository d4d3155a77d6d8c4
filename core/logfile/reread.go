package logfile

import (
	"context"
	"io"
	"slices"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/parse"
)

// rereader reads single events again. It takes those that lie close together from the input at once.
type rereader struct {
	parser *parse.Parser
	source io.ReaderAt
	// held is the source from start on.
	held  []byte
	start int64
}

// Read implements count.Stream.
func (s *snapshot) Read(ctx context.Context, refs []count.Ref, visit func(int, *parse.Record)) error {
	r, _ := s.readers.Get().(*rereader)
	if r == nil {
		r = &rereader{parser: s.newParser()}
	}
	defer s.readers.Put(r)
	for i, next := 0, 0; i < len(refs); i++ {
		at, pt, found := refs[i], s.parts[refs[i].Input], false
		if i == next {
			next += r.hold(pt.Reader(ctx), refs[i:])
		}
		section := parse.Span{Source: r, Format: pt.format.lines, Start: at.Offset, End: at.Offset + int64(at.Length), Time: at.Time}
		_, err := r.parser.Scan(section, func(r *parse.Record) bool {
			if found = r.Time == at.Time; found {
				visit(i, r)
			}
			return false
		})
		if err != nil {
			return readFailure(pt.Name, err)
		} else if !found {
			return fault.New(fault.FileUnreadable, "%s was rewritten while it was being read", pt.Name).WithHint("Try again.")
		}
	}
	return nil
}

// hold turns to the source of the first event, reads it with those that follow closely, and counts them.
func (r *rereader) hold(source io.ReaderAt, refs []count.Ref) (events int) {
	start, end := refs[0].Offset, refs[0].Offset
	for _, at := range refs {
		if at.Input != refs[0].Input || at.Offset < start || at.Offset > end+rereadGap || at.Offset+int64(at.Length) > start+rereadBytes {
			break
		}
		end, events = max(end, at.Offset+int64(at.Length)), events+1
	}
	if r.source, r.start, r.held = source, start, r.held[:0]; events > 1 {
		r.held = slices.Grow(r.held, rereadBytes)[:end-start]
		n, _ := source.ReadAt(r.held, start) // a failure shows when the rest is asked for
		r.held = r.held[:n]
	}
	return max(1, events)
}

func (r *rereader) ReadAt(p []byte, offset int64) (int, error) {
	if at := offset - r.start; at >= 0 && at+int64(len(p)) <= int64(len(r.held)) {
		return copy(p, r.held[at:]), nil
	}
	return r.source.ReadAt(p, offset)
}
