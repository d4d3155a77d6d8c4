package tui

import (
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
)

// watch is what live mode remembers between refreshes.
type watch struct {
	// seen holds the id of every pattern shown so far, and fresh those that came while watching.
	seen, fresh map[string]bool
	// arrived counts the patterns that were flagged since the user was last told.
	arrived int64
	// round tells the timer of this spell of live mode from an earlier one's.
	round int
}

// compare flags the patterns that first appear in a refresh. One that only rose
// into a list that was cut, with events from before, has not appeared.
func (w *watch) compare(before, now *investigate.Package, refreshed bool) {
	if !refreshed {
		w.seen, w.fresh = map[string]bool{}, map[string]bool{}
	}
	wasWhole, since := before.Summary.DistinctPatterns <= len(before.Evidence), before.Summary.To
	if len(before.Evidence) == investigate.MaxEvidence {
		since = since.Add(-lateEvents)
	}
	for _, e := range now.Evidence {
		if refreshed && !w.seen[e.ID] && (wasWhole || !e.FirstSeen.Before(since)) {
			w.fresh[e.ID] = true
			w.arrived++
		}
		w.seen[e.ID] = true
	}
}

func (o *overview) toggleLive() {
	o.watch.round++
	if o.live = !o.live; !o.live {
		return
	}
	if o.scope.To != "" {
		o.scope.change(o.scope.endingNow)
	}
	o.tick(o.watch.round)
}

// watchOpenPipe turns live mode on, once, when the logs come from a pipe that is still open.
func (o *overview) watchOpenPipe() {
	if inputIsOpen(o.evidence.Warnings) && o.watch.round == 0 && o.scope.To == "" {
		o.toggleLive()
	}
}

// endingNow keeps the length of a cluster's window and the start of a file's.
func (s *scope) endingNow(in *core.Scope) {
	if s.cluster && s.window.Bounded() {
		in.From = core.FormatSpan(max(s.window.Length().Round(time.Second), time.Minute))
	}
	in.To = ""
}

// tick refreshes while the overview is in sight, idle and not being pointed at.
// A failure does not end live mode: the next round tries again.
func (o *overview) tick(round int) {
	a := o.app
	a.after(max(liveEvery, liveRest*o.request.took), func() {
		if !o.live || round != o.watch.round || !slices.Contains(a.stack, screen(o)) {
			return
		}
		if a.top() == o && a.overlay == nil && !o.request.running() {
			o.reload(o)
		}
		o.tick(round)
	})
}

// announce tells of the patterns that a refresh brought.
func (o *overview) announce() {
	if o.watch.arrived > 0 {
		o.app.tell(doc.Counted(o.watch.arrived, "pattern") + " just appeared, marked ●")
		o.watch.arrived = 0
	}
}
