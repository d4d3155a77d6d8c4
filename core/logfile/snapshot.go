package logfile

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/searchops-dev/searchops/core/logfile/input"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// memory is what earlier calls learned. It is dropped whole when a file goes or
// is rewritten, so that it never speaks of content that is no longer there.
type memory struct {
	files         map[*input.File]*history
	indexedTraces atomic.Int64

	mu sync.Mutex
	// paths lacks some fields once overflowed is set.
	paths      map[string]bool
	overflowed bool
	roleFields map[logs.Role]map[string]bool
	inText     map[logs.Role]bool
	// censuses holds the latest, for a refresh to go on from.
	censuses []*keptCensus
}

func newMemory() *memory {
	return &memory{files: map[*input.File]*history{}, paths: map[string]bool{}, roleFields: map[logs.Role]map[string]bool{}, inText: map[logs.Role]bool{}}
}

func (m *memory) note(seen parse.Seen) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.overflowed = m.overflowed || seen.Overflowed
	for _, path := range seen.Paths {
		m.paths[path] = true
	}
	for role, paths := range seen.Fields {
		if m.roleFields[role] == nil {
			m.roleFields[role] = map[string]bool{}
		}
		for _, path := range paths {
			m.roleFields[role][path] = true
		}
	}
	for _, role := range seen.InText {
		m.inText[role] = true
	}
}

// history is what is known of one file.
type history struct {
	size, dropped int64
	modified      time.Time
	// spans is the history of the spans that were taken out of the file.
	spans *history

	mu sync.Mutex
	// format was learned from sampled bytes, and chunks were read with it.
	format  *format
	sampled int64
	chunks  map[int]*chunk
}

// snapshot is the inputs as one call sees them.
type snapshot struct {
	*Provider
	listing input.Listing
	memory  *memory
	// parts has one for each view of the listing, and may go on with the spans that were taken out of them.
	parts []*part
	// readers holds parsers for Read.
	readers sync.Pool
}

// part is one input of a snapshot.
type part struct {
	input.View
	index   int32
	history *history

	// format is set by prepare, and chunks by a pass.
	format *format
	chunks []*chunk
	// linesBefore counts the lines before each chunk, and at its end, all. It is nil until a pass has read the part.
	linesBefore []int
}

// lines is the number of the last line that was read.
func (pt *part) lines() int {
	if pt.linesBefore == nil {
		return 0
	}
	return pt.linesBefore[len(pt.chunks)]
}

// look takes a snapshot for a call that answers once. The caller must release its listing.
func (p *Provider) look(ctx context.Context, index string) (*snapshot, error) {
	listing, err := p.list(index)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(listing.Views) && err == nil; i++ {
		if view := &listing.Views[i]; p.options.Impatient && view.Pipe {
			logs.Report(ctx, logs.Progress{Stage: "reading " + view.Name})
			*view, err = view.Settled(ctx)
		} else if p.options.Impatient && view.Growing { // the rest of its last line is on the way
			*view, err = view.WholeLines(ctx)
			err = readFailure(view.Name, err)
		}
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		listing.Release()
		return nil, err
	}
	s := p.snapshotOf(listing, index)
	s.addSpans(ctx)
	return s, nil
}

// addSpans adds a part for the spans of each input that may have them between its logs.
func (s *snapshot) addSpans(ctx context.Context) {
	for _, pt := range s.parts {
		view := pt.Spans(ctx)
		if view == nil {
			continue
		}
		s.mu.Lock()
		if h := pt.history; h.spans == nil || h.spans.dropped != view.Dropped {
			h.spans = &history{dropped: view.Dropped}
		}
		s.parts = append(s.parts, &part{View: *view, index: int32(len(s.parts)), history: pt.history.spans})
		s.mu.Unlock()
	}
}

func (p *Provider) snapshotOf(listing input.Listing, index string) *snapshot {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.memories[index]
	if m == nil && len(p.memories) == maxMemories {
		clear(p.memories)
	}
	if m == nil || !m.holdsFor(listing) {
		m = newMemory()
		p.memories[index] = m
	}
	s := &snapshot{Provider: p, listing: listing, memory: m}
	for i, view := range listing.Views {
		h := m.files[view.File]
		if h == nil {
			h = &history{dropped: view.Dropped}
			m.files[view.File] = h
		}
		h.size, h.modified = view.Stamp()
		s.parts = append(s.parts, &part{View: view, index: int32(i), history: h})
	}
	return s
}

// holdsFor reports whether every file that is remembered is still there, and has only grown.
func (m *memory) holdsFor(listing input.Listing) bool {
	kept := 0
	for _, view := range listing.Views {
		size, modified := view.Stamp()
		if h := m.files[view.File]; h != nil && h.dropped == view.Dropped && (size != h.size || modified.Equal(h.modified)) {
			kept++
		}
	}
	return kept == len(m.files)
}
