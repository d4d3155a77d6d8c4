package logfile

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/logfile/input"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// Follow polls the paths. A pipe that no call has read yet is followed from its
// first line, since which lines were there before is a matter of chance.
func (p *Provider) Follow(ctx context.Context, query logs.Query, backlog int, emit func([]logs.Event) error) error {
	f := p.newFollower(query, emit)
	if err := f.begin(ctx, query, backlog); err != nil {
		return err
	}
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for {
		if over, err := f.poll(ctx); over || err != nil {
			return err
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

type follower struct {
	*Provider
	parser    *parse.Parser
	selection selection
	emit      func([]logs.Event) error
	tails     []*tail
	batch     []logs.Event
}

func (p *Provider) newFollower(query logs.Query, emit func([]logs.Event) error) *follower {
	return &follower{Provider: p, parser: parse.NewParser(p.options.Profile), selection: p.selectionOf(query), emit: emit}
}

// tail is how far one file has been emitted.
type tail struct {
	view input.View
	// offset starts the next event, after lines lines and an event at time.
	offset, time int64
	lines        int
	// held is the last event if it was held back and selected, and heldLines the lines up to length.
	held      []logs.Event
	heldLines int
	// length is the file's at the last poll.
	length int64
	// format was learned from sampled bytes; head is the first of them.
	format  *format
	sampled int64
	head    []byte
	// absent counts the polls without a new line since the file left its path.
	absent int
	// overwritten is set once the content is gone from the file.
	overwritten bool
}

// begin emits the backlog, and starts each tail where that ends.
func (f *follower) begin(ctx context.Context, query logs.Query, backlog int) error {
	listing := f.inputs.List()
	if err := unreadable(listing); err != nil {
		return err
	}
	for i, view := range listing.Views {
		size, _ := view.Stamp()
		whole, err := view.WholeLines(ctx)
		if err != nil {
			return readFailure(view.Name, err)
		}
		if view.Pipe && size == 0 {
			whole = whole.Empty()
		}
		listing.Views[i] = whole
	}
	s := f.snapshotOf(listing)
	page, err := s.search(ctx, logs.Search{Query: query, Limit: backlog, WithFields: true, SkipTotal: true})
	if err != nil {
		return err
	}
	for _, pt := range s.parts {
		t := &tail{view: pt.View, time: logs.NoTime, lines: pt.linesBefore[len(pt.chunks)]}
		for _, c := range pt.chunks {
			t.time = max(t.time, c.last)
		}
		if t.offset, _, err = pt.Length(ctx, 0); err != nil {
			return err
		}
		f.tails = append(f.tails, t)
	}
	if slices.Reverse(page.Events); len(page.Events) == 0 {
		return nil
	}
	return f.emit(page.Events)
}

// poll emits what is new, and reports whether nothing more can come.
func (f *follower) poll(ctx context.Context) (over bool, err error) {
	listed := map[*input.File]input.View{}
	listing := f.inputs.List()
	for _, view := range listing.Views {
		listed[view.File] = view
	}
	over = true
	for _, t := range f.tails {
		if view, ok := listed[t.view.File]; ok {
			t.view, t.absent = view, 0
			delete(listed, view.File)
		} else if t.absent++; t.absent <= drainPolls && !t.overwritten {
			var same bool
			t.view, same = t.view.Grown()
			if t.overwritten = !same; !same && t.offset < t.length {
				f.batch, t.offset, t.lines = append(f.batch, t.held...), t.length, t.heldLines
			}
		}
		over = over && t.view.Pipe && t.view.Finished()
		if err := f.advance(ctx, t); err != nil {
			return false, err
		}
	}
	for _, view := range listing.Views {
		if _, isNew := listed[view.File]; isNew {
			if err := f.admit(ctx, view); err != nil {
				return false, err
			}
		}
	}
	f.tails = slices.DeleteFunc(f.tails, func(t *tail) bool { return t.absent > recallPolls })
	return over, f.flush()
}

// admit follows a file that was not there before: from its start, unless it is
// a rotated copy of one whose lines were emitted.
func (f *follower) admit(ctx context.Context, view input.View) error {
	t := &tail{view: view, time: logs.NoTime}
	if set, older := view.Rotated(); older {
		head, err := view.Head(ctx, identityBytes)
		if err != nil || len(head) == 0 {
			return readFailure(view.Name, err)
		}
		for _, original := range slices.Backward(f.tails) {
			originalSet, _ := original.view.Rotated()
			shared := min(len(head), len(original.head))
			if originalSet != set || shared == 0 || !bytes.Equal(head[:shared], original.head[:shared]) {
				continue
			}
			if original.absent == 0 { // the copy is still being made
				return nil
			}
			t.offset, t.lines, t.time, original.overwritten = original.offset, original.lines, original.time, true
			break
		}
	}
	f.tails = append(f.tails, t)
	return f.advance(ctx, t)
}

// advance reads the new whole lines of a file. While the file grows it holds the
// last event back, as the rest of its stack trace may be on the way.
func (f *follower) advance(ctx context.Context, t *tail) error {
	if t.overwritten || t.absent > drainPolls {
		return nil
	}
	view, err := t.view, error(nil)
	if t.absent < drainPolls { // at the last look, a line without its newline is whole too
		if view, err = view.WholeLines(ctx); err != nil {
			return readFailure(view.Name, err)
		}
	}
	length, _, err := view.Length(ctx, 0)
	if err != nil {
		return err
	}
	if int64(len(t.head)) < min(length, identityBytes) {
		if t.head, err = view.Head(ctx, identityBytes); err != nil {
			return readFailure(view.Name, err)
		}
	}
	growing := length != t.length && (view.Open || !view.Pipe)
	if t.length = length; length <= t.offset {
		return nil
	}
	if t.absent = min(t.absent, 1); t.sampled < min(length, parse.SampleBytes) {
		if t.format, err = f.learn(ctx, f.parser, view); err != nil {
			return readFailure(view.Name, err)
		}
		t.sampled = min(length, parse.SampleBytes)
	}
	if t.format.spans != nil {
		t.offset = length
		return nil
	}
	return f.read(t, parse.Span{Source: view.Reader(ctx), Format: t.format.lines, Start: t.offset, End: length, Time: t.time}, growing)
}

func (f *follower) read(t *tail, span parse.Span, holdLast bool) error {
	var stop error
	before, held := t.lines, false
	t.held = nil
	notes, err := f.parser.Scan(span, func(r *parse.Record) bool {
		events := &f.batch
		if held = holdLast && r.Unfinished; held {
			events, t.offset, t.lines = &t.held, r.Offset, before+r.Line
		}
		if t.time = r.Time; f.selection.takes(r) {
			*events = append(*events, eventOf(r, t.view.Name, before+r.Line, true))
		}
		if len(f.batch) >= maxBatch {
			stop = f.flush()
		}
		return stop == nil
	})
	if t.heldLines = before + notes.Lines; !held {
		t.offset, t.lines = span.End, t.heldLines
	}
	if stop != nil {
		return stop
	}
	return readFailure(t.view.Name, err)
}

func (f *follower) flush() error {
	if len(f.batch) == 0 {
		return nil
	}
	batch := f.batch
	f.batch = nil
	if slices.ContainsFunc(batch, func(e logs.Event) bool { return fileOf(e) != fileOf(batch[0]) }) {
		slices.SortStableFunc(batch, func(a, b logs.Event) int { return a.Time.Compare(b.Time) })
	}
	return f.emit(batch)
}

func fileOf(e logs.Event) string { return e.ID[:strings.LastIndexByte(e.ID, ':')] }
