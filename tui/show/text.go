// Package show writes log text, counts and times as styled lines.
package show

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

type line = widget.Line

// Plain is Styled in the ink of ordinary text.
func Plain(text string) widget.Span { return Styled(widget.Text, text) }

// Muted is Plain in a faint ink.
func Muted(text string) widget.Span { return Styled(widget.Muted, text) }

// Strong is Plain in bold.
func Strong(text string) widget.Span { return Styled(widget.Bold, text) }

// Styled makes text that may come from a log harmless, and keeps it on one line.
func Styled(style widget.Style, text string) widget.Span { return style.Of(doc.OneLine(text)) }

// Dotted joins the parts that are not empty.
func Dotted(parts ...widget.Line) widget.Line { return widget.Join(widget.Muted.Of(" · "), parts...) }

// KeyHint names a key and what it does.
func KeyHint(key, label string) widget.Line {
	return line{(widget.Accent | widget.Bold).Of(key), widget.Muted.Of(" " + label)}
}

// Fact is a named value, aligned with its neighbours.
func Fact(name string, value ...widget.Span) widget.Line {
	return append(line{widget.Muted.Of(fmt.Sprintf("%-*s", FactIndent, name))}, value...)
}

// FactIndent is where the value of a Fact begins.
const FactIndent = 9

// Share writes a part of a whole in percent.
func Share(part, whole int64) string { return doc.Percent(float64(part) / float64(max(whole, 1))) }

// Brief cuts text to a width.
func Brief(text string, cells int) string { return line{Plain(text)}.Truncate(cells).String() }

// Sentence gives the message of an error its capital.
func Sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Failure gives an error and its fix.
func Failure(failure *fault.Error) []widget.Line {
	if failure.Code == fault.Interrupted {
		return []line{{(widget.Warning | widget.Bold).Of("■ Cancelled")}}
	}
	lines := []line{{Styled(widget.Error|widget.Bold, "✗ "+failure.Message)}}
	if failure.Hint != "" {
		lines = append(lines, line{Plain(failure.Hint)})
	}
	return lines
}

// Lines splits text into harmless lines.
func Lines(text string, ink widget.Style) []widget.Line {
	var lines []line
	for row := range strings.SplitSeq(strings.TrimRight(doc.Lines(text), "\n"), "\n") {
		lines = append(lines, line{ink.Of(row)})
	}
	return lines
}

// Wrapped breaks every line to a width.
func Wrapped(lines []widget.Line, cells, indent int) []widget.Line {
	var rows []line
	for _, l := range lines {
		rows = append(rows, l.Wrap(cells, indent)...)
	}
	return rows
}

// Count writes a count, with ~ before an estimate.
func Count(count int64, accuracy logs.Accuracy) string {
	if accuracy == logs.Estimated {
		return "~" + doc.Count(count)
	}
	return doc.Count(count)
}

// PinMark stands before what is pinned.
func PinMark() widget.Span { return (widget.Warning | widget.Bold).Of("★ ") }
