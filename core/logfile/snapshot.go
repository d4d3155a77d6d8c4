package logfile

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logfile/input"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
)

// memory is what earlier calls learned. It is dropped whole when a file goes or
// is rewritten, so that it never speaks of content that is no longer there.
type memory struct {
	files      map[*input.File]*history
	indexBytes atomic.Int64

	mu sync.Mutex
	// paths lacks some fields once overflowed is set.
	paths      map[string]bool
	overflowed bool
	players    map[logs.Role]map[string]bool
	inText     map[logs.Role]bool
}

func newMemory() *memory {
	return &memory{files: map[*input.File]*history{}, paths: map[string]bool{}, players: map[logs.Role]map[string]bool{}, inText: map[logs.Role]bool{}}
}

func (m *memory) note(seen parse.Seen) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.overflowed = m.overflowed || seen.Overflowed
	for _, path := range seen.Paths {
		m.paths[path] = true
	}
	for role, paths := range seen.Players {
		if m.players[role] == nil {
			m.players[role] = map[string]bool{}
		}
		for _, path := range paths {
			m.players[role][path] = true
		}
	}
	for _, role := range seen.InText {
		m.inText[role] = true
	}
}

// history is what is known of one file.
type history struct {
	size     int64
	modified time.Time

	mu sync.Mutex
	// format was learned from sampled bytes, and chunks were read with it.
	format  *format
	sampled int64
	chunks  map[int]*chunk
}

// format is how a file is read: as lines of a log, or as spans.
type format struct {
	lines *parse.Format
	spans *spans.Layout
	// spanLines is set when each span is a line.
	spanLines bool
}

// holdsSpans is false for a part that no pass has read.
func (pt *part) holdsSpans() bool { return pt.format != nil && pt.format.spans != nil }

// snapshot is the inputs as one call sees them.
type snapshot struct {
	*Provider
	listing input.Listing
	memory  *memory
	parts   []*part
}

// part is one input of a snapshot.
type part struct {
	input.View
	index   int32
	history *history

	// format is set by prepare, and chunks by a pass.
	format *format
	chunks []*chunk
	// passed is set once a pass has found that it needs no more chunks of the part.
	passed atomic.Bool
	// linesBefore counts the lines before each chunk, and at its end, all.
	linesBefore []int
}

// look takes a snapshot for a call that answers once.
func (p *Provider) look(ctx context.Context) (*snapshot, error) {
	listing := p.inputs.List()
	if err := unreadable(listing); err != nil {
		return nil, err
	}
	for i := range listing.Views {
		if view := &listing.Views[i]; p.options.Impatient && view.Pipe {
			logs.Report(ctx, logs.Progress{Stage: "reading " + view.Name})
			var err error
			if *view, err = view.Settled(ctx); err != nil {
				return nil, err
			}
		}
	}
	return p.snapshotOf(listing), ctx.Err()
}

func (p *Provider) snapshotOf(listing input.Listing) *snapshot {
	p.mu.Lock()
	defer p.mu.Unlock()
	kept := 0
	for _, view := range listing.Views {
		size, modified := view.Stamp()
		if h := p.memory.files[view.File]; h != nil && (size != h.size || modified.Equal(h.modified)) {
			kept++
		}
	}
	if kept < len(p.memory.files) {
		p.memory = newMemory()
	}
	s := &snapshot{Provider: p, listing: listing, memory: p.memory}
	for i, view := range listing.Views {
		h := p.memory.files[view.File]
		if h == nil {
			h = &history{}
			p.memory.files[view.File] = h
		}
		h.size, h.modified = view.Stamp()
		s.parts = append(s.parts, &part{View: view, index: int32(i), history: h})
	}
	return s
}

// again gives the same inputs for a pass that may run beside other uses of s.
func (s *snapshot) again() *snapshot {
	twin := *s
	twin.parts = make([]*part, len(s.parts))
	for i, pt := range s.parts {
		twin.parts[i] = &part{View: pt.View, index: pt.index, history: pt.history, format: pt.format}
	}
	return &twin
}

// prepare gives the part its format, which is learned again while the file is
// shorter than a sample and grows.
func (s *snapshot) prepare(ctx context.Context, parser *parse.Parser, pt *part) error {
	length, _, err := pt.Length(ctx, parse.SampleBytes)
	if err != nil {
		return err
	}
	h := pt.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if pt.format != nil {
		return nil
	}
	if sampled := min(length, parse.SampleBytes); h.format == nil || sampled != h.sampled {
		format, err := s.learn(ctx, parser, pt.View)
		if err != nil {
			return err
		}
		h.format, h.sampled, h.chunks = format, sampled, map[int]*chunk{}
	}
	pt.format = h.format
	return nil
}

func (p *Provider) learn(ctx context.Context, parser *parse.Parser, view input.View) (*format, error) {
	head, err := view.Head(ctx, spanHeadBytes)
	if err != nil {
		return nil, err
	}
	if layout, byLine := spans.Sniff(head); layout != nil {
		return &format{spans: layout, spanLines: byLine}, nil
	}
	length := func() int64 {
		length, _, _ := view.Length(ctx, math.MaxInt64) // a failure shows again when the bytes are read
		return length
	}
	lines, err := parser.Learn(view.Reader(ctx), length, view.Service, parse.NewClock(p.options.Zone, view.Written).WithOrder(p.options.DateOrder))
	if ambiguous, ok := errors.AsType[parse.AmbiguousDate](err); ok {
		err = fault.New(fault.InvalidParameter, "%s: %v", view.Name, ambiguous).
			WithHint("Give --date-order dmy, mdy or ymd, or set date_order for the source.")
	}
	return &format{lines: lines}, err
}
