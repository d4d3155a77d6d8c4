package overview

import (
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/tui/screen"
)

const (
	// liveEvery is the least pause between two live refreshes. A slow source gets
	// liveRest times as long as it took to answer.
	liveEvery = 3 * time.Second
	liveRest  = 4
	// lateEvents is how long after its time an event may reach a source and still count as just come.
	lateEvents = time.Minute
)

// watch is what live mode remembers between refreshes.
type watch struct {
	// seen holds the id of every pattern shown so far, and fresh those that came while watching.
	seen, fresh map[string]bool
	// arrived counts the patterns that were flagged since the user was last told.
	arrived int64
	// first is the lead that a refresh put on top, until the user was told.
	first *investigate.Lead
	// round tells the timer of this spell of live mode from an earlier one's.
	round int
}

// compare flags the patterns that first appear in a refresh. One that only rose
// into a list that was cut, with events from before, has not appeared.
func (w *watch) compare(before, now *investigate.Package, refreshed bool) {
	if !refreshed {
		w.seen, w.fresh = map[string]bool{}, map[string]bool{}
	}
	if refreshed && len(now.Leads) > 0 && (len(before.Leads) == 0 || leadID(&before.Leads[0]) != leadID(&now.Leads[0])) {
		w.first = &now.Leads[0]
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

func (o *Screen) toggleLive() {
	o.watch.round++
	if o.Live = !o.Live; !o.Live {
		return
	}
	if o.Scope.To != "" {
		o.Scope.Change(o.Scope.EndingNow)
	}
	o.tick(o.watch.round)
}

// watchOpenPipe turns live mode on, once, when the logs come from a pipe that is still open.
func (o *Screen) watchOpenPipe() {
	if screen.InputIsOpen(o.evidence.Warnings) && o.watch.round == 0 && o.Scope.To == "" {
		o.toggleLive()
	}
}

// tick refreshes while the overview is in sight, idle and not being pointed at.
// A failure does not end live mode: the next round tries again.
func (o *Screen) tick(round int) {
	ui := o.UI
	ui.After(max(liveEvery, liveRest*o.Request.Took), func() {
		if !o.Live || round != o.watch.round || !slices.Contains(ui.Stack, screen.Screen(o)) {
			return
		}
		if ui.Top() == o && ui.Overlay == nil && !o.Request.Running() {
			o.Reload(o)
		}
		o.tick(round)
	})
}

// announce tells of the first lead, or else the patterns, that a refresh brought.
func (o *Screen) announce() {
	switch w := &o.watch; {
	case w.first != nil:
		o.UI.Tell("New first lead in " + w.first.Service + ": " + w.first.Title)
	case w.arrived > 0:
		o.UI.Tell(doc.Counted(w.arrived, "pattern") + " just appeared, marked ●")
	}
	o.watch.first, o.watch.arrived = nil, 0
}
