package logfile

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/logfile/input"
	"github.com/searchops-dev/searchops/core/logs"
)

// admit follows a file that was not there before: from its start, unless it is a
// rotated copy of one whose lines were emitted. absent is 1 for a file that is not listed.
func (f *follower) admit(ctx context.Context, view input.View, absent int) error {
	from := place{time: logs.NoTime, lines: view.DroppedLines}
	var head []byte
	if _, older := view.Rotated(); older {
		var err error
		if head, err = view.Head(ctx, identityBytes); err != nil || len(head) == 0 {
			return readFailure(view.Name, err)
		}
		if original := f.originalOf(view, head); original != nil && original.absent == 0 {
			return nil // the copy is still being made
		} else if original != nil {
			from, original.overwritten, original.continued = original.next, true, true
			original.close()
		}
	}
	t := f.add(view, from)
	t.absent, t.head = absent, head
	return f.advance(ctx, t)
}

// originalOf finds the latest tail of a file's rotated set that began with the same bytes.
func (f *follower) originalOf(view input.View, head []byte) *tail {
	set, _ := view.Rotated()
	for _, t := range slices.Backward(f.tails) {
		shared := min(len(head), len(t.head))
		if itsSet, _ := t.view.Rotated(); itsSet == set && shared > 0 && bytes.Equal(head[:shared], t.head[:shared]) {
			return t
		}
	}
	return nil
}

// catchUp reads what rotation moved out of a file since it was last written at a
// time: the rest of its copy, and whole files if it was rotated more than once.
// It looks beside the file, for the copies that the paths do not name.
func (f *follower) catchUp(ctx context.Context, t *tail, since time.Time, listing input.Listing) (err error) {
	if t.absent == 0 { // so that a copy of what it holds now is known as that
		if t.head, err = t.view.Head(ctx, identityBytes); err != nil {
			return readFailure(t.view.Name, err)
		}
	}
	beside := f.inputs.Beside(t.view, listing)
	defer beside.Release()
	var missed []input.View
	for _, view := range slices.Backward(beside.Views) {
		if _, modified := view.Stamp(); modified.Before(since.Add(-time.Second)) { // an archive's time may be cut to seconds
			continue
		}
		head, err := view.Head(ctx, identityBytes)
		if err != nil {
			return readFailure(view.Name, err)
		}
		_, modified := view.Stamp()
		if original := f.originalOf(view, head); original == nil && modified.After(since) || original == t && t.overwritten {
			missed = append(missed, view)
		}
	}
	for _, view := range slices.Backward(missed) {
		if err := f.admit(ctx, view, 1); err != nil {
			return err
		}
	}
	return nil
}
