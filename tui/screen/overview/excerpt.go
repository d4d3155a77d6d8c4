package overview

import (
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

const excerptEvents = 40

// excerpt is the latest lines of the selected pattern. It fills the room that a
// tall screen leaves under the detail, and is asked for only then.
type excerpt struct {
	// of and in are the finding and the answer for which it was asked.
	of      string
	in      *investigate.Package
	request screen.Request

	events   []logs.Event
	template *pattern.Template
}

// postpone leaves the source to the screen that is about to open. The next layout asks again.
func (x *excerpt) postpone() {
	if x.request.Running() {
		x.request.Stop()
		x.in = nil
	}
}

func (o *Screen) excerptLines(f finding, cells, room int) []line {
	const heading, fewest = 2, 4
	if room < heading+fewest || f.id() == "" || o.Answer.Result == nil || o.Answer.Saved || o.Shown != o.Scope.Version {
		return nil
	}
	x := &o.excerpt
	if x.of != f.id() || x.in != o.evidence {
		o.loadExcerpt(f)
	}
	if len(x.events) == 0 {
		return nil
	}
	lines := []line{nil, {show.Muted("latest lines")}}
	layout := show.ClockLayout(o.Scope.Window) + show.Millis
	for i := range x.events[:min(len(x.events), room-heading)] {
		e := &x.events[i]
		lines = append(lines, slices.Concat(line{show.Muted(o.UI.Clock.At(e.Time, layout)), widget.Gap(widget.When(!e.Time.IsZero(), 2))}, show.MessageRow(x.template, e)).Truncate(cells))
	}
	return lines
}

// loadExcerpt keeps the old lines through a refresh. A failure leaves the room empty; Enter would report it.
func (o *Screen) loadExcerpt(f finding) {
	x, s := &o.excerpt, o.subjectOf(f)
	if x.of != f.id() || !o.Live {
		x.events, x.template = nil, nil
	}
	x.of, x.in = f.id(), o.evidence
	input := core.LogsInput{Scope: s.Scope.Pinned(), Order: core.NewestFirst, Limit: excerptEvents}
	if s.Pattern != "" {
		input.Pattern = s.Pattern
		x.template, _ = pattern.Parse(s.Pattern)
	}
	screen.RunOnRest(o.UI, &x.request, core.Logs, input, func(result *core.LogsResult) { x.events = result.Events })
}
