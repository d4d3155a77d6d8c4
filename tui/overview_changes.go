package tui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/tui/widget"
)

func (o *overview) fillChanges() {
	changes := o.evidence.StateChanges
	o.changes.Count, o.changes.Note = len(changes), nil
	o.changes.Row = func(i int) line { return changeRow(changes[i]) }
	if len(changes) > 0 {
		o.changes.Note = line{muted("since " + clock(changes[0].SnapshotAt, clockLayout(o.scope.window)))}
	}
}

func changeMark() widget.Span { return (widget.Warning | widget.Bold).Of("Δ ") }

func changeRow(change investigate.StateChange) line {
	return slices.Concat(line{changeMark()}, changeText(change), line{muted("  " + change.Source + "/" + change.Endpoint)})
}

func changeText(change investigate.StateChange) line {
	return line{
		plain(change.Field + " "),
		styled(widget.Error, cmp.Or(change.Before, "(absent)")), muted(" → "), styled(widget.Success, cmp.Or(change.After, "(absent)")),
	}
}

// placeStrip fills one row with state changes: the shortest, as many as fit.
func (o *overview) placeStrip(area widget.Rect) {
	if o.strip = area; area.Empty() {
		return
	}
	var texts []line
	for _, change := range o.evidence.StateChanges {
		texts = append(texts, changeText(change))
	}
	slices.SortStableFunc(texts, func(a, b line) int { return a.Width() - b.Width() })
	row := func(n int) line {
		text := dotted(texts[:n]...)
		if n < len(texts) {
			text = dotted(text, line{muted(fmt.Sprintf("%d more", len(texts)-n))})
		}
		return append(line{changeMark()}, text...)
	}
	hint := keyHint(o.changes.Key, o.changes.Title)
	shown, room := len(texts), area.W-hint.Width()-2
	for shown > 1 && row(shown).Width() > room {
		shown--
	}
	o.stripText = widget.Columns{{Width: room}, {Width: widget.Rest}}.Row(row(shown), hint)
}

func (o *overview) draw(c *widget.Canvas) {
	if !o.filled() {
		c.Print(o.strip, o.stripText)
	}
	o.page.draw(c)
}

// openChange shows the same comparison in the endpoint's history.
func (o *overview) openChange(change investigate.StateChange) {
	s := o.app.newSnapshots(change.Source, change.Endpoint)
	s.wanted, s.against = change.SnapshotAt, core.FreshRead
	o.app.push(s)
}
