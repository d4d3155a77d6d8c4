package overview

import (
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/widget"
)

// The rows of panes, from the top.
const (
	leadsRow = iota
	patternsRow
	detailRow
	suggestedRow
)

// frame is the number of rows that a pane's border takes.
const frame = 2

// Layout implements screen.Screen.
func (o *Screen) Layout(body widget.Rect) {
	o.Panes = []*widget.Pane{&o.leads, &o.patterns, &o.traces, &o.detail, &o.suggested}
	changed, wide := len(o.evidence.StateChanges) > 0, body.W >= screen.WideScreen
	if changed {
		o.Panes = append(o.Panes, &o.changes)
	}
	o.Focus = min(o.Focus, len(o.Panes)-1)
	o.follow()
	o.fillTimeline()
	o.pins = body.CutTop(o.pinRows(body)).Inset(1, 0)
	o.PlaceTimeline(&body)
	o.placeStrip(body.CutTop(widget.When(changed && !wide, 1)).Inset(1, 0))

	// The leads first take all that they can get, and then give back what they cannot fill.
	heights := o.divide(body, body.H)
	heights = o.divide(body, o.leadsHeight(body.W-widget.Padding, heights[leadsRow]-frame)+frame)
	leads, patterns, detail, suggested := body.CutTop(heights[leadsRow]), body.CutTop(heights[patternsRow]), body.CutTop(heights[detailRow]), body
	changes := suggested.CutRight(widget.When(changed && wide, suggested.W*2/5))
	traces := detail.CutLeft(detail.W / 2)
	if o.Answer.Result != nil && len(o.traceRows) == 0 {
		spare := traces.CutRight(traces.W / 3)
		detail.X, detail.W = spare.X, detail.W+spare.W
	}
	if o.Maximized {
		leads.H = o.UI.Body.H
	}

	o.fillLeads(o.Room(&o.leads, leads), leads.H-frame)
	o.fillPatterns(o.Room(&o.patterns, patterns), patterns.H >= min(9, frame+1+len(o.findings)) || o.Maximized)
	o.fillTraces(o.Room(&o.traces, traces))
	o.fillDetail(o.Room(&o.detail, detail), detail.H-frame)
	o.fillSuggestions(o.Room(&o.suggested, suggested), suggested.H <= frame)
	o.fillChanges()
	o.leads.Place(leads)
	o.patterns.Place(patterns)
	o.traces.Place(traces)
	o.detail.Place(detail)
	o.suggested.Place(suggested)
	o.changes.Place(changes)
}

// divide gives each row of panes its height. The leads come first. A short screen
// cannot hold all panes, so there the one with the focus grows at the cost of the others.
func (o *Screen) divide(body widget.Rect, leads int) []int {
	demands := []widget.Demand{
		leadsRow:     {Least: frame + 1, Most: leads},
		patternsRow:  {Least: frame + 2, Most: frame + 1 + len(o.findings)},
		detailRow:    {Least: frame + 1, Most: body.H},
		suggestedRow: {Least: 1, Most: frame + widget.Clamp(len(o.evidence.Suggestions), 1, max(body.H/10, 1))},
	}
	if len(o.findings) == 0 && len(o.evidence.Leads) == 0 {
		// The pane holds the progress, the failure or the reasons why nothing matches.
		demands[patternsRow] = widget.Demand{Least: body.H / 2, Most: body.H * 3 / 5}
	}
	if body.H >= screen.TallBody-8 {
		demands[patternsRow].Least = max(demands[patternsRow].Least, min(demands[patternsRow].Most, body.H/5))
		demands[detailRow].Least, demands[suggestedRow].Least = body.H/5, frame+1
		return widget.Divide(body.H, demands, leadsRow, detailRow)
	}
	first := leadsRow
	switch o.Focused() {
	case &o.leads:
		if l := o.lead(); l != nil {
			// The other panes give way before the selected lead's title, facts and first related change are cut.
			demands[leadsRow].Least = frame + len(o.leadText(body.W-widget.Padding).rows(l, allRows, 1))
		}
	case &o.patterns:
		first, demands[detailRow].Least = patternsRow, frame+3
		if len(o.evidence.Leads) == 0 {
			demands[leadsRow].Least = min(leads, body.H*2/5)
		}
	case &o.traces, &o.detail:
		first = detailRow
	case &o.suggested:
		first, demands[suggestedRow] = suggestedRow, widget.Demand{Least: frame + 1, Most: frame + len(o.evidence.Suggestions)}
	}
	return widget.Divide(body.H, demands, first, detailRow)
}
