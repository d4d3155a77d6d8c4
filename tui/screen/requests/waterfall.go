package requests

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/trace"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// maxWaterfallRows is enough for all but the largest requests once repeated calls are folded.
const maxWaterfallRows = 2000

// waterfall draws the rows of a request as a tree beside bars over time.
type waterfall struct {
	*trace.Waterfall
	inks show.Inks
	// shown holds the indices of the rows that are not hidden.
	shown []int
	// collapsed holds the rows whose children are hidden.
	collapsed    map[int]bool
	criticalOnly bool
	// heaviest is the row that spends most time by itself.
	heaviest int
	// nameWidth is that of the widest span's name with its indent, and depth that of the deepest span.
	nameWidth, depth int
}

func newWaterfall(of *trace.Waterfall, inks show.Inks) *waterfall {
	w := &waterfall{Waterfall: of, inks: inks, collapsed: map[int]bool{}}
	own := func(r *trace.Row) float64 {
		if !r.Critical || r.Event != nil {
			return 0
		}
		return r.OwnMs + r.GapMs
	}
	for i := range w.Rows {
		r := &w.Rows[i]
		inks.Meet(r.Service)
		if r.Event == nil {
			w.nameWidth, w.depth = max(w.nameWidth, r.Depth+w.name(i).Width()), max(w.depth, r.Depth)
		}
		if own(r) > own(&w.Rows[w.heaviest]) {
			w.heaviest = i
		}
	}
	w.list()
	return w
}

// list works out which rows are shown.
func (w *waterfall) list() {
	w.shown = w.shown[:0]
	hiddenBelow := math.MaxInt
	for i, r := range w.Rows {
		if r.Depth > hiddenBelow {
			continue
		}
		hiddenBelow = math.MaxInt
		offPath := w.criticalOnly && r.Event == nil && !r.Critical
		if offPath || w.collapsed[i] {
			hiddenBelow = r.Depth
		}
		if !offPath {
			w.shown = append(w.shown, i)
		}
	}
}

// start is the row to look at first: the deepest failure, or else where most time went.
func (w *waterfall) start() int {
	at := -1
	for i, r := range w.Rows {
		if r.Failed && (at < 0 || r.Depth > w.Rows[at].Depth) {
			at = i
		}
	}
	if at < 0 {
		return w.heaviest
	}
	return at
}

func (w *waterfall) hasChildren(i int) bool {
	return i+1 < len(w.Rows) && w.Rows[i+1].Depth > w.Rows[i].Depth
}

func (w *waterfall) name(i int) line {
	r := &w.Rows[i]
	sign, ink := widget.Gap(1), widget.Text
	switch {
	case w.collapsed[i]:
		sign = widget.Accent.Of("▸")
	case r.Failed:
		sign, ink = widget.Error.Of("✗"), widget.Error
	case r.Orphan:
		sign = widget.Warning.Of("?")
	case r.Async:
		sign = widget.Muted.Of("⇢")
	}
	var times, peer line
	if r.Count > 1 {
		times = line{(widget.Slot | widget.Bold).Of(fmt.Sprintf("×%d", r.Count))}
	}
	if r.Peer != "" {
		peer = line{show.Muted("→ " + r.Peer)}
	}
	return append(line{sign, widget.Gap(1)}, widget.Join(widget.Gap(1), line{w.inks.Name(r.Service)}, times, line{show.Styled(ink, r.Name)}, peer)...)
}

// fill makes the waterfall the rows of a pane.
func (w *waterfall) fill(p *widget.Pane, cells int) {
	const timeWidth = 6
	names, room, guide := w.nameWidth, cells*42/100, "┆"
	if names+w.depth <= room {
		names, guide = names+w.depth, "┆ "
	}
	columns := widget.Columns{
		{Title: "  Span", Width: widget.Clamp(names, 8, room)},
		{Title: "Took", Width: timeWidth, Right: true},
		{Title: "Own", Width: timeWidth, Right: true},
		{Title: "Usual", Width: widget.When(w.Typical != nil, timeWidth), Right: true},
		{Width: widget.Rest},
	}
	track := max(cells-columns.Fixed(), 1)
	p.Header, p.Count = append(columns.Header(), axis(millis(w.SpanMs), track)...), len(w.shown)
	p.Row = func(at int) line {
		i := w.shown[at]
		r := &w.Rows[i]
		// A deep tree stops indenting before it pushes the names out.
		indent := line{widget.Border.Of(strings.Repeat(guide, min(r.Depth, columns[0].Width/3)))}
		if r.Event != nil {
			return slices.Concat(indent, w.logLine(r))
		}
		own, usual := show.Muted(millis(r.OwnMs+r.GapMs)), show.Muted(millis(r.UsualMs))
		if i == w.heaviest {
			own.Style = widget.Warning | widget.Bold
		}
		if r.New {
			usual = widget.Quiet.Of("new")
		}
		return columns.Row(append(indent, w.name(i)...), line{show.Plain(millis(r.Ms))}, line{own}, line{usual}, w.bar(r, track))
	}
}

func (w *waterfall) logLine(r *trace.Row) line {
	sign, ink := show.LevelSign(r.Level), show.LevelStyle(r.Level)
	if r.Level.Rank() < logs.Warn.Rank() {
		sign = widget.Muted.Of("·")
	}
	text := line{sign, show.Muted(" " + strings.Replace("+"+millis(r.AtMs), "+-", "-", 1) + " ")}
	if r.Depth == 0 {
		// No span above the line says whose it is.
		text = append(text, w.inks.Name(r.Service), widget.Gap(1))
	}
	if r.Count > 1 {
		text = append(text, widget.Slot.Of(fmt.Sprintf("×%d ", r.Count)))
	}
	return append(text, show.Styled(ink, show.RowText(show.Message(r.Event))))
}

// bar is heavy on the critical path and light off it, and at least one cell long.
func (w *waterfall) bar(r *trace.Row, cells int) line {
	column := func(ms float64) int { return int(ms / max(w.SpanMs, 1e-6) * float64(cells)) }
	from := widget.Clamp(column(r.AtMs), 0, cells-1)
	stroke, ink := "─", w.inks[r.Service]
	if r.Critical {
		stroke = "▇"
	}
	if r.Failed {
		ink = widget.Error
	}
	return line{widget.Gap(from), ink.Of(strings.Repeat(stroke, widget.Clamp(column(r.AtMs+r.Ms)-from, 1, cells-from)))}
}

// describe says all that is known of a row.
func (w *waterfall) describe(r *trace.Row, cells int) []line {
	if r.Event != nil {
		return append(show.Headline(r.Event, cells), show.StackLines(r.Event, cells)...)
	}
	rows := widget.Join(widget.Gap(2), line{w.inks.Name(r.Service)}, line{show.Strong(r.Name)}, line{show.Styled(widget.Error|widget.Bold, r.Error)}).Wrap(cells, 2)
	var facts []line
	add := func(holds bool, name, value string) {
		if holds {
			facts = append(facts, line{show.Muted(name), show.Plain(value)})
		}
	}
	add(true, "own time ", doc.Millis(r.OwnMs))
	add(r.GapMs > 0, "between caller and callee ", doc.Millis(r.GapMs))
	add(r.Count > 1, fmt.Sprintf("the longest of %d, together ", r.Count), doc.Millis(r.TotalMs))
	add(r.UsualCount > 0, "usually called ", doc.Counted(int64(r.UsualCount), "time"))
	add(r.Status != 0, "status ", strconv.Itoa(r.Status))
	add(r.Peer != "", "calls ", r.Peer)
	if span := r.Span; span != nil {
		add(span.Instance != "" && span.Instance != r.Service, "on ", span.Instance)
		add(span.Version != "", "version ", span.Version)
	}
	add(r.New, "not in the typical request", "")
	add(r.Async, "not waited for", "")
	add(r.Orphan, "its parent is missing", "")
	add(r.SkewMs != 0, "moved for clock skew by ", doc.Millis(r.SkewMs))
	return append(rows, widget.Flow(cells, widget.Muted.Of(" · "), facts...)...)
}

// millis writes a duration for a column.
func millis(ms float64) string { return doc.Duration(time.Duration(ms * float64(time.Millisecond))) }

// axis spans a track of some width from 0 to a duration.
func axis(whole string, cells int) line {
	return line{show.Muted("0"), widget.Border.Of(" " + strings.Repeat("·", max(cells-len(whole)-3, 0)) + " "), show.Muted(whole)}
}
