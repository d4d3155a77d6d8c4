package tui

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/tui/widget"
)

type line = widget.Line

// The spans of text that may come from a log.
func plain(text string) widget.Span  { return styled(widget.Text, text) }
func muted(text string) widget.Span  { return styled(widget.Muted, text) }
func strong(text string) widget.Span { return styled(widget.Bold, text) }

func styled(style widget.Style, text string) widget.Span { return style.Of(doc.OneLine(text)) }

// serviceInks deals out inks in the order in which services turn up, so that the
// first few, which matter most, never share one.
type serviceInks map[string]widget.Style

func (inks serviceInks) meet(names ...string) {
	for _, name := range names {
		if _, met := inks[name]; !met && len(inks) < maxServiceInks {
			inks[name] = widget.Series(len(inks))
		}
	}
}

func (inks serviceInks) name(service string) widget.Span { return styled(inks[service], service) }

func (inks serviceInks) list(services []string, separator string) line {
	var parts []line
	for _, service := range services {
		parts = append(parts, line{inks.name(service)})
	}
	return widget.Join(widget.Muted.Of(separator), parts...)
}

// dotted joins the parts that are not empty.
func dotted(parts ...line) line { return widget.Join(widget.Muted.Of(" · "), parts...) }

func keyHint(key, label string) line {
	return line{(widget.Accent | widget.Bold).Of(key), widget.Muted.Of(" " + label)}
}

// fact is a named value, aligned with its neighbours.
func fact(name string, value ...widget.Span) line {
	return append(line{widget.Muted.Of(fmt.Sprintf("%-*s", factIndent, name))}, value...)
}

const factIndent = 9

func levelStyle(level logs.Level) widget.Style {
	switch level {
	case logs.Fatal:
		return widget.Error | widget.Bold
	case logs.Error:
		return widget.Error
	case logs.Warn:
		return widget.Warning
	}
	return widget.Muted
}

func levelName(level logs.Level) widget.Span {
	return styled(levelStyle(level), strings.ToUpper(string(level)))
}

// levelSign tells levels apart by shape, where there is no room for a name.
func levelSign(level logs.Level) widget.Span {
	switch level {
	case logs.Fatal, logs.Error:
		return levelStyle(level).Of("✗")
	case logs.Warn:
		return widget.Warning.Of("▲")
	}
	return widget.Text.Of("●")
}

// rowText is as much of a message as a row can show.
func rowText(message string) string { return message[:min(len(message), maxRowBytes)] }

// templateLine sets a template's slots apart from its words.
func templateLine(text string, ink widget.Style) line {
	template, err := pattern.Parse(text)
	if err != nil {
		return line{styled(ink, text)}
	}
	var out line
	for _, part := range template.Parts() {
		if part.Slot {
			out = append(out, styled(widget.Slot, part.Text))
		} else {
			out = append(out, ink.Of(strings.ReplaceAll(doc.Lines(part.Text), "\n", " ↵ ")))
		}
	}
	return out
}

// clockLayout writes times of day to the second, with the date if a range needs it.
func clockLayout(r logs.Range) string {
	if r.Bounded() && r.Length() > 24*time.Hour {
		return "Jan 02 " + time.TimeOnly
	}
	return time.TimeOnly
}

const (
	millis     = ".000"
	dayAndTime = "Jan 2 15:04:05 UTC"
	fullTime   = time.DateTime + millis + " UTC"
)

func clock(at time.Time, layout string) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(layout)
}

// rangeText writes a bounded range as briefly as it can be told apart.
func rangeText(r logs.Range) string {
	from, to, layout := r.From.UTC(), r.To.UTC(), "15:04"
	switch {
	case r.Length() < 2*time.Second:
		layout = time.TimeOnly + millis
	case r.Length() < 10*time.Minute && from.Second()+to.Second() > 0:
		layout = time.TimeOnly
	}
	date := "Jan 2 "
	if from.Year() != to.Year() {
		date = time.DateOnly + " "
	}
	if from.Format(time.DateOnly) == to.Format(time.DateOnly) {
		return from.Format(date+layout) + "–" + to.Format(layout) + " UTC"
	}
	return from.Format(date+layout) + " – " + to.Format(date+layout) + " UTC"
}

// elapsed writes a duration to about three digits.
func elapsed(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// compact writes a count in at most four cells, for where two share a column.
func compact(n int64) string {
	value, prefix := humanize.ComputeSI(float64(n))
	return humanize.FtoaWithDigits(value, when(value < 10, 1)) + prefix
}

func share(part, whole int64) string { return doc.Percent(float64(part) / float64(max(whole, 1))) }

// brief cuts text to a width.
func brief(text string, cells int) string { return line{plain(text)}.Truncate(cells).String() }

// sentence gives the message of an error its capital.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

func failureLines(failure *fault.Error) []line {
	if failure.Code == fault.Interrupted {
		return []line{{(widget.Warning | widget.Bold).Of("■ Cancelled")}}
	}
	lines := []line{{styled(widget.Error|widget.Bold, "✗ "+failure.Message)}}
	if failure.Hint != "" {
		lines = append(lines, line{plain(failure.Hint)})
	}
	return lines
}

// textLines splits text into harmless lines.
func textLines(text string, ink widget.Style) []line {
	var lines []line
	for row := range strings.SplitSeq(strings.TrimRight(doc.Lines(text), "\n"), "\n") {
		lines = append(lines, line{ink.Of(row)})
	}
	return lines
}

// wrapped breaks every line to a width.
func wrapped(lines []line, cells, indent int) []line {
	var rows []line
	for _, l := range lines {
		rows = append(rows, l.Wrap(cells, indent)...)
	}
	return rows
}

// cached keeps what was worked out for a key, so that a layout need not repeat it.
type cached[K comparable, V any] struct {
	key   K
	value V
	set   bool
}

func (c *cached[K, V]) get(key K, compute func() V) V {
	if !c.set || c.key != key {
		c.key, c.value, c.set = key, compute(), true
	}
	return c.value
}

// chosen is the item under a pane's cursor.
func chosen[T any](pane *widget.Pane, items []T) (item T, ok bool) {
	if pane.Cursor < 0 || pane.Cursor >= len(items) {
		return item, false
	}
	return items[pane.Cursor], true
}

// when gives a width, or none.
func when(holds bool, width int) int {
	if holds {
		return width
	}
	return 0
}
