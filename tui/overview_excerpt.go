package tui

import (
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/tui/widget"
)

// excerpt is the latest lines of the selected pattern. It fills the room that a
// tall screen leaves under the detail, and is asked for only then.
type excerpt struct {
	// of and in are the finding and the answer for which it was asked.
	of      string
	in      *investigate.Package
	request request

	events   []logs.Event
	template *pattern.Template
}

// postpone leaves the source to the screen that is about to open. The next layout asks again.
func (x *excerpt) postpone() {
	if x.request.running() {
		x.request.stop()
		x.in = nil
	}
}

func (o *overview) excerptLines(f finding, cells, room int) []line {
	const heading, fewest = 2, 4
	if room < heading+fewest || f.id() == "" || o.answer.result == nil || o.answer.handed || o.shown != o.scope.version {
		return nil
	}
	x := &o.excerpt
	if x.of != f.id() || x.in != o.evidence {
		o.loadExcerpt(f)
	}
	if len(x.events) == 0 {
		return nil
	}
	lines := []line{nil, {muted("latest lines")}}
	layout := clockLayout(o.scope.window) + millis
	for i := range x.events[:min(len(x.events), room-heading)] {
		e := &x.events[i]
		lines = append(lines, slices.Concat(line{muted(clock(e.Time, layout)), widget.Gap(when(!e.Time.IsZero(), 2))}, messageRow(x.template, e)).Truncate(cells))
	}
	return lines
}

// loadExcerpt keeps the old lines through a refresh. A failure leaves the room empty; Enter would report it.
func (o *overview) loadExcerpt(f finding) {
	x, s := &o.excerpt, o.subjectOf(f)
	if x.of != f.id() || !o.live {
		x.events, x.template = nil, nil
	}
	x.of, x.in = f.id(), o.evidence
	input := core.LogsInput{Scope: s.scope.pinned(), Order: core.NewestFirst, Limit: excerptEvents}
	if s.pattern != "" {
		input.Pattern = s.pattern
		x.template, _ = pattern.Parse(s.pattern)
	}
	runOnRest(o.app, &x.request, core.Logs, input, func(result *core.LogsResult) { x.events = result.Events })
}
