package overview

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

func (o *Screen) fillChanges() {
	changes := o.evidence.StateChanges
	o.changes.Count, o.changes.Note = len(changes), nil
	o.changes.Row = func(i int) line { return changeRow(changes[i]) }
	if len(changes) > 0 {
		o.changes.Note = line{show.Muted("since " + o.Time(changes[0].SnapshotAt))}
	}
}

func changeMark() widget.Span { return (widget.Warning | widget.Bold).Of("Δ ") }

func changeRow(change investigate.StateChange) line {
	return slices.Concat(line{changeMark()}, changeText(change), line{show.Muted("  " + change.Source + "/" + change.Endpoint)})
}

func changeText(change investigate.StateChange) line {
	return line{
		show.Plain(change.Field + " "),
		show.Styled(widget.Error, cmp.Or(change.Before, "(absent)")), show.Muted(" → "), show.Styled(widget.Success, cmp.Or(change.After, "(absent)")),
	}
}

// placeStrip fills one row with state changes: the shortest, as many as fit.
func (o *Screen) placeStrip(area widget.Rect) {
	if o.strip = area; area.Empty() {
		return
	}
	var texts []line
	for _, change := range o.evidence.StateChanges {
		texts = append(texts, changeText(change))
	}
	slices.SortStableFunc(texts, func(a, b line) int { return a.Width() - b.Width() })
	row := func(n int) line {
		text := show.Dotted(texts[:n]...)
		if n < len(texts) {
			text = show.Dotted(text, line{show.Muted(fmt.Sprintf("%d more", len(texts)-n))})
		}
		return append(line{changeMark()}, text...)
	}
	hint := show.KeyHint(o.changes.Key, o.changes.Title)
	shown, room := len(texts), area.W-hint.Width()-2
	for shown > 1 && row(shown).Width() > room {
		shown--
	}
	o.stripText = widget.Columns{{Width: room}, {Width: widget.Rest}}.Row(row(shown), hint)
}

// Draw implements screen.Screen.
func (o *Screen) Draw(c *widget.Canvas) {
	if !o.Filled() {
		c.Print(o.strip, o.stripText)
		o.drawPins(c)
	}
	o.Page.Draw(c)
}

type line = widget.Line
