package logfile

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logfile/input"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// Follow polls the paths. A pipe that no call has read yet is followed from its
// first line, since which lines were there before is a matter of chance.
func (p *Provider) Follow(ctx context.Context, query logs.Query, backlog int, emit func([]logs.Event) error) error {
	f := p.newFollower(query, emit)
	defer f.close()
	if err := f.begin(ctx, backlog); err != nil {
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
	query     logs.Query
	parser    *parse.Parser
	spans     *spanReader
	selection count.Selection
	emit      func([]logs.Event) error
	tails     []*tail
	batch     []logs.Event
}

func (p *Provider) newFollower(query logs.Query, emit func([]logs.Event) error) *follower {
	parser := p.newParser()
	return &follower{Provider: p, query: query, parser: parser, spans: newSpanReader(parser), selection: count.Select(query, p.options.Zone), emit: emit}
}

// place is the start of an event: its offset, the lines before it, and the time of the event before it.
type place struct {
	offset, time int64
	lines        int
}

// tail is how far one file has been emitted.
type tail struct {
	view input.View
	// release lets the file be closed; it is nil once that is done.
	release func()
	// next is the first event that was not emitted, and end where reading stopped.
	// They differ while the last event is held back; held is that event, if it is selected.
	next, end place
	held      []logs.Event
	// format was learned from sampled bytes; head is the first of them.
	format  *format
	sampled int64
	head    []byte
	// absent counts the polls without a new line since the file left its path.
	absent int
	// overwritten is set once the content is gone from the file, and continued once a copy of it is followed.
	overwritten, continued bool
}

func (f *follower) add(view input.View, from place) *tail {
	t := &tail{view: view, release: view.Hold(), next: from, end: from}
	f.tails = append(f.tails, t)
	return t
}

func (t *tail) close() {
	if t.release != nil {
		t.release()
		t.release = nil
	}
}

func (f *follower) close() {
	for _, t := range f.tails {
		t.close()
	}
}

// begin emits the backlog, and starts each tail where that ends.
func (f *follower) begin(ctx context.Context, backlog int) error {
	listing, err := f.list(f.query.Index)
	if err != nil {
		return err
	}
	defer listing.Release()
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
	s := f.snapshotOf(listing, f.query.Index)
	page, err := s.engine().Search(ctx, logs.Search{Query: f.query, Limit: backlog, WithFields: true, SkipTotal: true})
	if err != nil {
		return err
	}
	if timeless := s.timelessFiles(); len(timeless) > 0 {
		logs.ReportWarning(ctx, noTimes(timeless))
	}
	for _, pt := range s.parts {
		end := place{time: logs.NoTime, lines: pt.lines()}
		for _, c := range pt.chunks {
			end.time = max(end.time, c.Last)
		}
		if end.offset, _, err = pt.Length(ctx, 0); err != nil {
			return err
		}
		if f.add(pt.View, end).head, err = pt.Head(ctx, identityBytes); err != nil {
			return readFailure(pt.Name, err)
		}
	}
	if slices.Reverse(page.Events); len(page.Events) == 0 {
		return nil
	}
	return f.emit(page.Events)
}

// poll emits what is new, and reports whether nothing more can come.
func (f *follower) poll(ctx context.Context) (over bool, err error) {
	listing := f.inputs.List()
	defer listing.Release()
	listing.Views = selectViews(listing.Views, f.query.Index)
	unknown := map[*input.File]input.View{}
	for _, view := range listing.Views {
		unknown[view.File] = view
	}
	over = true
	var truncated []*tail
	for _, t := range f.tails {
		view, listed := unknown[t.view.File]
		delete(unknown, t.view.File)
		wasListed := t.absent == 0
		if err := f.update(ctx, t, view, listed, listing); err != nil {
			return false, err
		}
		if wasListed && t.overwritten {
			truncated = append(truncated, t)
		}
		over = over && t.view.Pipe && t.view.Finished() && !t.view.Open
	}
	for _, view := range listing.Views {
		if _, isNew := unknown[view.File]; isNew {
			if err := f.admit(ctx, view, 0); err != nil {
				return false, err
			}
		}
	}
	for _, t := range truncated {
		if !t.continued && len(t.head) > 0 {
			logs.ReportWarning(ctx, fault.Warn(followGap, "%s was truncated after line %d and no rotated copy lies beside it, so lines written just before that may be missing.", t.view.Name, t.next.lines))
		}
	}
	f.tails = slices.DeleteFunc(f.tails, func(t *tail) bool { return t.absent > recallPolls })
	return over, f.flush()
}

const followGap = "follow_gap"

// update brings a tail up to date with its file, which is view if it is still listed.
func (f *follower) update(ctx context.Context, t *tail, view input.View, listed bool, listing input.Listing) error {
	_, before := t.view.Stamp()
	rotated := !listed && t.absent == 0
	if listed {
		if t.release == nil {
			t.release = view.Hold()
		}
		t.allowForDropped(ctx, view)
		t.view, t.absent = view, 0
		// An empty file has no content by which to tell that it was filled and truncated again.
		_, now := view.Stamp()
		rotated = len(t.head) == 0 && !now.Equal(before)
	} else if t.absent++; t.release != nil && !t.overwritten {
		var same bool
		if t.view, same = t.view.Grown(); !same {
			f.batch, t.held, t.next, t.overwritten = append(f.batch, t.held...), nil, t.end, true
		}
	}
	if t.overwritten || t.absent > drainPolls {
		t.close() // so that the space of a deleted file is freed
	}
	if !listed {
		if err := f.advance(ctx, t); err != nil {
			return err
		}
	}
	if rotated {
		if err := f.catchUp(ctx, t, before, listing); err != nil {
			return err
		}
	}
	if listed {
		return f.advance(ctx, t)
	}
	return nil
}

// allowForDropped moves a tail's places to a view of a pipe that has since lost its first lines.
func (t *tail) allowForDropped(ctx context.Context, view input.View) {
	t.next.offset -= view.Dropped - t.view.Dropped
	t.end.offset -= view.Dropped - t.view.Dropped
	if t.next.offset < 0 {
		logs.ReportWarning(ctx, fault.Warn(followGap, "%s came too fast: lines %d to %d were dropped unread.", view.Name, t.next.lines+1, view.DroppedLines))
		t.next = place{time: logs.NoTime, lines: view.DroppedLines}
		t.end = t.next
	}
}

// advance reads the new whole lines of a file.
func (f *follower) advance(ctx context.Context, t *tail) (err error) {
	if t.release == nil {
		return nil
	}
	view := t.view
	if t.absent < drainPolls { // at the last look, a line without its newline is whole too
		if view, err = view.WholeLines(ctx); err != nil {
			return readFailure(view.Name, err)
		}
	}
	length, _, err := view.Length(ctx, 0)
	if t.view.Open = view.Open; err != nil || length <= t.next.offset {
		return err
	}
	if t.absent = min(t.absent, 1); t.sampled < min(length, parse.SampleBytes) {
		if t.format, err = f.learn(ctx, f.parser, view); err != nil {
			return readFailure(view.Name, err)
		}
		t.sampled = min(length, parse.SampleBytes)
	}
	if err := f.passSpans(ctx, t, view, length); err != nil {
		return readFailure(view.Name, err)
	}
	if t.next.offset < length {
		if err := f.read(ctx, t, view, length); err != nil {
			return err
		}
	}
	if !f.options.Impatient { // then no other call will want the lines again
		view.Forget(t.next.offset)
	}
	return nil
}

// passSpans moves the tail of a file that begins with spans up to length, or to its first log line.
func (f *follower) passSpans(ctx context.Context, t *tail, view input.View, length int64) (err error) {
	if t.format.lines != nil {
		return nil
	}
	run := spanRun{end: length}
	if !t.format.streamed {
		if run, err = f.spans.run(view.Reader(ctx), t.format, t.next.offset, length, nil); err != nil {
			return err
		}
	}
	if t.next.offset, t.next.lines = run.end, t.next.lines+run.lines; run.end < length {
		t.format.lines, err = f.learnLines(ctx, f.parser, view, run.end)
	} else {
		t.end = t.next
	}
	return err
}

// read emits the events up to length. While the file grows it holds the last one
// back, as the rest of its stack trace may be on the way. What was read counts only
// if the file is still the same afterwards; if not, the next poll looks for its copy.
func (f *follower) read(ctx context.Context, t *tail, view input.View, length int64) error {
	head, err := view.Head(ctx, identityBytes)
	if err != nil {
		return readFailure(view.Name, err)
	}
	var events, held []logs.Event
	keep := func(next, end place) bool {
		_, same := t.view.Grown()
		if same {
			f.batch, events, t.held, t.next, t.end, t.head = append(f.batch, events...), nil, held, next, end, head
		}
		return same
	}
	var stop error
	from, at, holding, same := t.next, t.next, false, true
	growing := length != t.end.offset && (view.Open || !view.Pipe)
	notes, err := f.parser.Scan(parse.Span{Source: view.Reader(ctx), Format: t.format.lines, Start: from.offset, End: length, Time: from.time}, func(r *parse.Record) bool {
		if at.offset, at.lines = r.Offset, from.lines+r.Line; len(f.batch)+len(events) >= maxBatch {
			if same = keep(at, at); same {
				stop = f.flush()
			}
		}
		into := &events
		if at.time, holding = r.Time, growing && r.Unfinished; holding {
			into = &held
		}
		if f.selection.Takes(r) {
			event := r.Event(true)
			event.ID = position(view.Name, at.lines)
			*into = append(*into, event)
		}
		return same && stop == nil
	})
	if !same || stop != nil {
		return stop
	} else if err != nil {
		return readFailure(view.Name, err)
	}
	end := place{length, at.time, from.lines + notes.Lines}
	if !holding {
		at = end
	}
	keep(at, end)
	return nil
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
