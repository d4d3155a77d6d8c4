package tui

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

type line = widget.Line

// The spans of text that may come from a log.
func plain(text string) widget.Span  { return styled(widget.Text, text) }
func muted(text string) widget.Span  { return styled(widget.Muted, text) }
func strong(text string) widget.Span { return styled(widget.Bold, text) }

func styled(style widget.Style, text string) widget.Span { return style.Of(doc.OneLine(text)) }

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

func countText(count int64, accuracy logs.Accuracy) string {
	if accuracy == logs.Estimated {
		return "~" + doc.Count(count)
	}
	return doc.Count(count)
}
